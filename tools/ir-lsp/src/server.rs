//! The conversation with the editor. Messages are taken in order, and a document is read only when a request needs
//! it or the edits pause. So a burst of edits is read once.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use ir_opt::Context;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response, ResponseError};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{Initialize, Request as _, Shutdown};
use lsp_types::{
    DidChangeTextDocumentParams, DidOpenTextDocumentParams, MessageType, PublishDiagnosticsParams, ShowMessageParams,
    Uri,
};
use serde::Deserialize;
use serde_json::Value;

use crate::capabilities::Client;
use crate::document::{Document, Part};
use crate::features::{self, Answer, diagnostics, failure};
use crate::settings::Settings;
use crate::shield;
use crate::text::Text;
use crate::transport::{self, Incoming};
use crate::uris::{self, Key};

/// Edits that come closer together than this are one burst.
const PAUSE: Duration = Duration::from_millis(5);
const BUG: &str = "ir-lsp has failed on this file, which is a bug; its log has the details";

pub enum Ending {
    AfterShutdown,
    Abrupt,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

struct Server<'a, W> {
    output: &'a mut W,
    phase: Phase,
    client: Client,
    root: PathBuf,
    /// The context before any settings, and after them.
    base: Context,
    context: Context,
    flags: Settings,
    settings: Settings,
    files: BTreeMap<Key, File>,
}

/// A document that the editor has open.
struct File {
    uri: Uri,
    version: i32,
    text: Arc<Text>,
    /// `None` until this version is needed.
    document: Option<Arc<Document>>,
    /// Until then, the parts of the last version that was read.
    earlier: Vec<Part>,
    needs_diagnostics: bool,
}

pub fn run(
    context: Context,
    flags: Settings,
    incoming: &Receiver<Vec<Incoming>>,
    output: &mut impl Write,
) -> io::Result<Ending> {
    let base = context.with_unregistered_dialects(true);
    let mut server = Server {
        output,
        phase: Phase::Starting,
        client: Client::default(),
        root: PathBuf::new(),
        context: base.clone(),
        base,
        flags,
        settings: Settings::default(),
        files: BTreeMap::new(),
    };
    let mut waiting = VecDeque::new();
    loop {
        waiting.extend(incoming.try_iter().flatten());
        match waiting.pop_front() {
            Some(Incoming::Malformed(refusal)) => transport::write_refusal(server.output, &refusal)?,
            Some(Incoming::LostChange) => server.close_all()?,
            Some(Incoming::Message(Message::Request(request))) => {
                let is_cancelled = waiting.iter().any(|later| cancels(later, &request.id));
                server.reply(request, is_cancelled)?;
            }
            Some(Incoming::Message(Message::Notification(notice))) if notice.method == notification::Exit::METHOD => {
                break;
            }
            Some(Incoming::Message(Message::Notification(notice))) => server.take_notice(notice)?,
            Some(Incoming::Message(Message::Response(_))) => {}
            None if server.files.values().any(|file| file.needs_diagnostics) => match incoming.recv_timeout(PAUSE) {
                Ok(next) => waiting.extend(next),
                Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => server.publish_next()?,
            },
            None => match incoming.recv() {
                Ok(next) => waiting.extend(next),
                Err(_) => break,
            },
        }
    }
    Ok(if server.phase == Phase::ShutDown { Ending::AfterShutdown } else { Ending::Abrupt })
}

fn cancels(incoming: &Incoming, id: &RequestId) -> bool {
    let Incoming::Message(Message::Notification(notice)) = incoming else { return false };
    notice.method == notification::Cancel::METHOD
        && RequestId::deserialize(&notice.params["id"]).is_ok_and(|cancelled| cancelled == *id)
}

fn with_valid_uris(mut params: Value) -> Value {
    for place in ["/textDocument/uri", "/rootUri", "/workspaceFolders/0/uri"] {
        if let Some(uri) = params.pointer_mut(place) {
            uris::repair(uri);
        }
    }
    params
}

/// The document that the parameters of a message are about.
fn key_in(params: &Value) -> Result<Key, ResponseError> {
    let uri = Uri::deserialize(&params["textDocument"]["uri"]);
    uri.map(|uri| Key::of(&uri))
        .map_err(|error| failure(ErrorCode::InvalidParams, format!("`textDocument.uri` is no URI: {error}")))
}

/// Requests.
impl<W: Write> Server<'_, W> {
    fn reply(&mut self, request: Request, is_cancelled: bool) -> io::Result<()> {
        let Request { id, method, params } = request;
        let params = with_valid_uris(params);
        let answer = match (self.phase, method.as_str()) {
            (Phase::Starting, Initialize::METHOD) => self.initialize(&params)?,
            (Phase::Starting, _) => Err(failure(ErrorCode::ServerNotInitialized, "`initialize` must come first")),
            (Phase::ShutDown, _) => Err(failure(ErrorCode::InvalidRequest, "the server has been shut down")),
            (_, Initialize::METHOD) => Err(failure(ErrorCode::InvalidRequest, "`initialize` may come only once")),
            (_, Shutdown::METHOD) => {
                self.phase = Phase::ShutDown;
                self.files.clear();
                Ok(Value::Null)
            }
            _ if is_cancelled => Err(failure(ErrorCode::RequestCanceled, "the request was cancelled")),
            _ => self.answer(&method, params),
        };
        Message::from(Response { id, response_result: answer }).write(self.output)
    }

    fn initialize(&mut self, params: &Value) -> io::Result<Answer<Value>> {
        if !params.is_object() {
            return Ok(Err(failure(ErrorCode::InvalidParams, "the parameters of `initialize` must be an object")));
        }
        self.phase = Phase::Serving;
        self.client = Client::new(&params["capabilities"]);
        let folder = |uri: &Value| uris::path(&Uri::deserialize(uri).ok()?);
        self.root = folder(&params["workspaceFolders"][0]["uri"]).or(folder(&params["rootUri"])).unwrap_or_default();
        self.settings = self.settings_in(&params["initializationOptions"])?.unwrap_or_default();
        self.apply_settings()?;
        Ok(Ok(self.client.greeting()))
    }

    fn answer(&mut self, method: &str, params: Value) -> Answer<Value> {
        let unknown = || failure(ErrorCode::MethodNotFound, format!("there is no request `{method}`"));
        let handler = features::handler(method).ok_or_else(unknown)?;
        let closed = || failure(ErrorCode::InvalidParams, "this document is not open");
        let file = self.files.get_mut(&key_in(&params)?).ok_or_else(closed)?;
        let document = file.read(self.client, &self.context);
        let answer = document.and_then(|document| shield::run(move || handler(&document, params)));
        answer.unwrap_or_else(|| Err(failure(ErrorCode::InternalError, BUG)))
    }
}

/// Notifications, both ways.
impl<W: Write> Server<'_, W> {
    fn notify<N: notification::Notification>(&mut self, params: N::Params) -> io::Result<()> {
        Message::from(Notification::new(N::METHOD.into(), params)).write(self.output)
    }

    fn show_error(&mut self, message: String) -> io::Result<()> {
        self.notify::<notification::ShowMessage>(ShowMessageParams { typ: MessageType::ERROR, message })
    }

    fn take_notice(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        let params = with_valid_uris(params);
        match method.as_str() {
            _ if self.phase != Phase::Serving => Ok(()),
            notification::DidOpenTextDocument::METHOD => self.open(params),
            notification::DidChangeTextDocument::METHOD => self.change(params),
            notification::DidCloseTextDocument::METHOD => key_in(&params).map_or(Ok(()), |key| self.close(&key)),
            notification::DidChangeConfiguration::METHOD => match self.settings_in(&params["settings"])? {
                Some(settings) if settings != self.settings => {
                    self.settings = settings;
                    self.apply_settings()
                }
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }

    fn open(&mut self, params: Value) -> io::Result<()> {
        let opened = match serde_json::from_value::<DidOpenTextDocumentParams>(params) {
            Ok(params) => params.text_document,
            Err(error) => return self.show_error(format!("a document could not be opened: {error}")),
        };
        let text = Arc::new(Text::new(opened.text, self.client.encoding));
        let file = File {
            uri: opened.uri,
            version: opened.version,
            text,
            document: None,
            earlier: Vec::new(),
            needs_diagnostics: true,
        };
        self.files.insert(Key::of(&file.uri), file);
        Ok(())
    }

    fn change(&mut self, params: Value) -> io::Result<()> {
        let Ok(key) = key_in(&params) else { return Ok(()) };
        let Some(file) = self.files.get_mut(&key) else { return Ok(()) };
        let params = match serde_json::from_value::<DidChangeTextDocumentParams>(params) {
            Ok(params) => params,
            Err(error) => {
                // Edits for a text that the editor no longer has would damage the file.
                self.close(&key)?;
                return self.show_error(format!("a change could not be read, so open the file again: {error}"));
            }
        };
        file.outdate();
        file.version = params.text_document.version;
        let text = Arc::make_mut(&mut file.text);
        for change in params.content_changes {
            let range = change.range.map_or(0..text.as_str().len(), |range| text.offsets(range));
            text.replace(range, &change.text);
        }
        Ok(())
    }

    fn close(&mut self, key: &Key) -> io::Result<()> {
        let Some(file) = self.files.remove(key) else { return Ok(()) };
        self.notify::<notification::PublishDiagnostics>(PublishDiagnosticsParams::new(file.uri, Vec::new(), None))
    }

    /// For when it is not known which of the texts is no longer the editor's.
    fn close_all(&mut self) -> io::Result<()> {
        while let Some(key) = self.files.keys().next().cloned() {
            self.close(&key)?;
        }
        self.show_error("a change was no valid JSON, so open the files again".into())
    }

    /// Sends the diagnostics of one of the files that lack them.
    fn publish_next(&mut self) -> io::Result<()> {
        let Some(file) = self.files.values_mut().find(|file| file.needs_diagnostics) else { return Ok(()) };
        file.needs_diagnostics = false;
        let document = file.read(self.client, &self.context);
        let found = document.and_then(|document| shield::run(move || diagnostics::all(&document)));
        let found = found.unwrap_or_else(|| vec![lsp_types::Diagnostic::new_simple(Default::default(), BUG.into())]);
        let params = PublishDiagnosticsParams::new(file.uri.clone(), found, Some(file.version));
        self.notify::<notification::PublishDiagnostics>(params)
    }

    fn settings_in(&mut self, value: &Value) -> io::Result<Option<Settings>> {
        match Settings::from_editor(value, &self.root).transpose() {
            Ok(settings) => Ok(settings),
            Err(problem) => self.show_error(problem).map(|()| None),
        }
    }

    fn apply_settings(&mut self) -> io::Result<()> {
        let settings = self.flags.followed_by(&self.settings);
        let base = self.base.clone();
        let applied = shield::run(move || settings.apply(&base));
        let (context, problems) = applied.unwrap_or_else(|| (self.base.clone(), vec![BUG.into()]));
        self.context = context;
        for file in self.files.values_mut() {
            file.outdate();
            file.earlier.clear();
        }
        problems.into_iter().try_for_each(|problem| self.show_error(problem))
    }
}

impl File {
    fn outdate(&mut self) {
        if let Some(document) = self.document.take().and_then(Arc::into_inner) {
            self.earlier = document.parts;
        }
        self.needs_diagnostics = true;
    }

    /// `None` only if there is a bug.
    fn read(&mut self, client: Client, context: &Context) -> Option<Arc<Document>> {
        if self.document.is_none() {
            let uri = self.uri.clone();
            let text = Arc::clone(&self.text);
            let context = context.clone();
            let earlier = std::mem::take(&mut self.earlier);
            self.document = shield::run(move || Arc::new(Document::read(uri, text, client, context, earlier)));
        }
        self.document.clone()
    }
}
