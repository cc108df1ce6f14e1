//! Keeping the server alive if a job panics, which would be a bug. Release builds abort on a panic, so it cannot be
//! caught. But they do so only once the panic hook returns: this one tells the server, and then never does.

use std::sync::mpsc::channel;
use std::sync::{Mutex, PoisonError};
use std::{panic, thread};

use ir_opt::ir::on_large_stack;

type Alarm = Box<dyn Fn() + Send>;

/// Tells the server that the running job has panicked.
static ALARM: Mutex<Option<Alarm>> = Mutex::new(None);

fn set_alarm(alarm: Option<Alarm>) {
    *ALARM.lock().unwrap_or_else(PoisonError::into_inner) = alarm;
}

/// Must be called on the thread that starts the jobs.
pub fn install() {
    let report = panic::take_hook();
    let server = thread::current().id();
    panic::set_hook(Box::new(move |info| {
        report(info);
        if cfg!(panic = "abort") && thread::current().id() != server {
            if let Some(alarm) = &*ALARM.lock().unwrap_or_else(PoisonError::into_inner) {
                alarm();
            }
            loop {
                thread::park();
            }
        }
    }));
}

/// The result of `job`, unless it panics. It runs on a stack that holds the deepest IR.
pub fn run<R: Send + 'static>(job: impl FnOnce() -> R + Send + 'static) -> Option<R> {
    let (sender, receiver) = channel();
    if cfg!(panic = "abort") {
        let sender = sender.clone();
        set_alarm(Some(Box::new(move || _ = sender.send(None))));
    }
    let worker = thread::Builder::new().spawn(move || _ = sender.send(Some(on_large_stack(job))));
    let result = worker.ok().and_then(|worker| {
        let result = receiver.recv().ok().flatten()?;
        // The next job then gets this thread's heap, and not another one.
        _ = worker.join();
        Some(result)
    });
    set_alarm(None);
    result
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_job_that_panics_gives_nothing_and_the_next_one_runs() {
        assert_eq!(super::run(|| -> u8 { panic!("on purpose") }), None);
        assert_eq!(super::run(|| 7), Some(7));
    }
}
