//! Notices when a scenario, or a file that it names, has been saved whole.
//!
//! Editors save in place, by renaming, or by deleting and creating, so the folders are watched and not the files. The
//! files are also looked at a few times a second, since a network drive gives no events and a folder can be replaced.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant, SystemTime};

use morphogen::Source;
use notify::event::{AccessKind, AccessMode, CreateKind, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::Message;

const LOOK_EVERY: Duration = Duration::from_millis(250);
/// Only Linux says when a writer has closed a file. Elsewhere a longer silence has to stand for that.
const HEARS_CLOSING: bool = cfg!(target_os = "linux");
/// A save is over after this long a silence.
const QUIET: Duration = Duration::from_millis(if HEARS_CLOSING { 2 } else { 15 });
/// How long a file may be missing, empty or open for writing before it is taken as it is.
const PATIENCE: Duration = Duration::from_millis(700);
/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

/// A handle on the thread that watches. Dropping it ends that.
pub struct Files(Sender<News>);

enum News {
    Event(Event),
    Follow(Vec<(PathBuf, Stamp)>),
    End,
}

/// The length of a file and when it was written, if it exists.
type Stamp = Option<(u64, SystemTime)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|found| Ok((found.len(), found.modified()?))).ok()
}

impl Files {
    pub fn watch(scenario: &Path, session: Sender<Message>) -> Self {
        let (sender, news) = channel();
        let events = sender.clone();
        let forward =
            move |event: notify::Result<Event>| event.into_iter().for_each(|it| _ = events.send(News::Event(it)));
        // If the system has no watches left, looking still finds every save.
        let watcher = notify::recommended_watcher(forward).ok();
        let mut lookout = Lookout { watcher, ..Lookout::default() };
        lookout.follow(vec![(scenario.to_owned(), stamp(scenario))]);
        let scenario = scenario.to_owned();
        std::thread::spawn(move || lookout.run(&scenario, &news, &session));
        Self(sender)
    }

    /// Watches these from now on. They are about to be read, so any later change counts.
    pub fn follow(&self, paths: Vec<PathBuf>) {
        let _ = self.0.send(News::Follow(paths.into_iter().map(|path| (path.clone(), stamp(&path))).collect()));
    }
}

impl Drop for Files {
    fn drop(&mut self) {
        let _ = self.0.send(News::End);
    }
}

#[derive(Default)]
struct Lookout {
    watcher: Option<RecommendedWatcher>,
    /// Each file, as it was when last reported.
    stamps: BTreeMap<PathBuf, Stamp>,
    /// The names that events give those, and each link on the way to them.
    names: BTreeSet<PathBuf>,
    folders: BTreeSet<PathBuf>,
    /// Those that a writer has not closed.
    open: BTreeSet<PathBuf>,
    /// When the last change came, if it has yet to be reported, and the stamps just after it.
    change: Option<(Instant, Vec<Stamp>)>,
    /// Whether an event has told of that change.
    has_heard: bool,
}

impl Lookout {
    fn run(mut self, scenario: &Path, news: &Receiver<News>, session: &Sender<Message>) {
        let mut looked = Instant::now();
        loop {
            match news.recv_timeout(if self.change.is_some() { QUIET } else { LOOK_EVERY }) {
                Ok(News::Event(event)) => self.hear(&event),
                Ok(News::Follow(files)) => self.follow(files),
                Err(RecvTimeoutError::Timeout) => {}
                Ok(News::End) | Err(RecvTimeoutError::Disconnected) => return,
            }
            if self.change.is_some() || looked.elapsed() >= LOOK_EVERY {
                let (now, known) = (self.look(), self.stamps.values().copied().collect());
                looked = Instant::now();
                if now != *self.change.as_ref().map_or(&known, |(_, stamps)| stamps) {
                    self.note_change();
                }
            }
            // Reading here, and looking again afterwards, keeps clear of a save that has only just begun.
            let Some(source) = self.is_settled().then(|| Source::read(scenario)) else { continue };
            match self.change.take() {
                Some((_, stamps)) if stamps == self.look() => {
                    self.stamps.values_mut().zip(stamps).for_each(|(known, stamp)| *known = stamp);
                    self.open.clear();
                    // With no event, the watches may be on folders that are gone. The next `follow` renews them.
                    if !std::mem::take(&mut self.has_heard) {
                        self.watch_folders(BTreeSet::new());
                    }
                    let _ = session.send(Message::Saved(source));
                }
                _ => self.note_change(),
            }
        }
    }

    fn look(&self) -> Vec<Stamp> {
        self.stamps.keys().map(|path| stamp(path)).collect()
    }

    fn note_change(&mut self) {
        self.change = Some((Instant::now(), self.look()));
    }

    fn hear(&mut self, event: &Event) {
        for path in event.paths.iter().filter(|path| self.names.contains(*path)).cloned().collect::<Vec<_>>() {
            match event.kind {
                EventKind::Create(CreateKind::File) if path.is_symlink() => {}
                EventKind::Create(CreateKind::File) | EventKind::Modify(ModifyKind::Data(_)) if HEARS_CLOSING => {
                    self.open.insert(path);
                }
                EventKind::Access(AccessKind::Close(AccessMode::Write)) | EventKind::Modify(ModifyKind::Name(_)) => {
                    self.open.remove(&path);
                }
                // Our own reading is among these.
                EventKind::Access(_) => continue,
                _ => {}
            }
            self.has_heard = true;
            self.note_change();
        }
    }

    fn is_settled(&self) -> bool {
        let Some((when, stamps)) = &self.change else { return false };
        let has_text = |stamp: &Stamp| stamp.is_some_and(|(length, _)| length > 0);
        let is_whole = self.stamps.values().zip(stamps).all(|(known, now)| has_text(now) || !has_text(known));
        when.elapsed() >= if is_whole && self.open.is_empty() { QUIET } else { PATIENCE }
    }

    fn follow(&mut self, files: Vec<(PathBuf, Stamp)>) {
        let known = std::mem::take(&mut self.stamps);
        self.stamps = files.into_iter().map(|(path, new)| (path.clone(), *known.get(&path).unwrap_or(&new))).collect();
        self.names = self.stamps.keys().flat_map(|path| names_of(path)).collect();
        self.watch_folders(self.names.iter().filter_map(|name| name.parent()).map(PathBuf::from).collect());
    }

    fn watch_folders(&mut self, mut wanted: BTreeSet<PathBuf>) {
        let Some(watcher) = &mut self.watcher else { return };
        self.folders.difference(&wanted).for_each(|folder| _ = watcher.unwatch(folder));
        wanted.retain(|it| self.folders.contains(it) || watcher.watch(it, RecursiveMode::NonRecursive).is_ok());
        self.folders = wanted;
    }
}

/// `path` and each link's target after it, in folders that are free of links.
fn names_of(path: &Path) -> impl Iterator<Item = PathBuf> {
    let resolved = |path: &Path| {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    let target = move |link: &PathBuf| resolved(&link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(resolved(path), target).take(MOST_LINKS)
}
