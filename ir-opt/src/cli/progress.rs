//! A line on the terminal that says what a long run is doing.

use std::io::{IsTerminal, Write, stderr};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const QUIET_FOR: Duration = Duration::from_secs(1);
const REDRAWN_EVERY: Duration = Duration::from_millis(200);

struct Line {
    stage: Option<&'static str>,
    /// How many characters are on the screen.
    width: usize,
}

static LINE: Mutex<Line> = Mutex::new(Line { stage: None, width: 0 });

impl Line {
    fn draw(&mut self, terminal: &mut impl Write, text: &str) {
        if self.width > 0 || !text.is_empty() {
            _ = write!(terminal, "\r{:width$}\r{text}", "", width = self.width);
            self.width = text.len();
        }
    }
}

fn line() -> MutexGuard<'static, Line> {
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts the clock, if standard error is a terminal. The thread ends with the process.
pub(super) fn start() {
    let started = Instant::now();
    let redraw = move || {
        std::thread::sleep(QUIET_FOR);
        loop {
            let mut line = line();
            if let Some(stage) = line.stage {
                line.draw(&mut stderr(), &format!("{stage}... {:.1} s", started.elapsed().as_secs_f64()))
            }
            drop(line);
            std::thread::sleep(REDRAWN_EVERY);
        }
    };
    if stderr().is_terminal() {
        _ = std::thread::Builder::new().spawn(redraw);
    }
}

/// Names what is being done; with `None`, the line is not shown.
pub(super) fn set_stage(stage: Option<&'static str>) {
    let mut line = line();
    line.stage = stage;
    line.draw(&mut stderr(), "");
}

/// Writes to standard error, with the line out of the way.
pub(super) fn write_aside(text: &str) -> std::io::Result<()> {
    let mut line = line();
    line.draw(&mut stderr(), "");
    stderr().write_all(text.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::Line;

    #[test]
    fn the_line_overwrites_itself_and_leaves_nothing() {
        let mut line = Line { stage: None, width: 0 };
        let mut terminal = Vec::new();
        for text in ["", "parsing", "ok", "", ""] {
            line.draw(&mut terminal, text);
        }
        assert_eq!(terminal, b"\r\rparsing\r       \rok\r  \r");
    }
}
