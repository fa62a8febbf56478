//! When to step and when to paint. At a speed of 1 the preview plays just as the rendered animation would.

use std::time::{Duration, Instant};

use morphogen::Scenario;

/// Steps are taken in slices of about this long, between which saves and the page are heard.
const SLICE: Duration = Duration::from_millis(4);
/// Frames are shown no more often than the first of these, and however far apart they are, as often as the second.
const SHORTEST_FRAME: Duration = Duration::from_millis(15);
const LONGEST_FRAME: Duration = Duration::from_millis(100);
const RATE_WINDOW: Duration = Duration::from_millis(500);

/// The steps of a frame.
pub fn every(scenario: &Scenario) -> u64 {
    scenario.steps_before(1) - scenario.steps_before(0)
}

pub struct Pace {
    /// As a multiple of the animation's. `None` is as fast as it goes.
    pub speed: Option<f64>,
    /// Steps that are left of the frame under way.
    owed: u64,
    /// When the next frame may begin.
    due: Instant,
    slice: u64,
    /// When the last painting ended, and how long it took.
    painted: (Instant, Duration),
    /// When the rate was last worked out, and the steps since.
    window: (Instant, u64),
    /// Steps a second.
    pub rate: f64,
}

impl Pace {
    pub fn new() -> Self {
        let now = Instant::now();
        Self {
            speed: Some(1.0),
            owed: 0,
            due: now,
            slice: 1,
            painted: (now, Duration::ZERO),
            window: (now, 0),
            rate: 0.0,
        }
    }

    pub fn set_speed(&mut self, speed: Option<f64>) {
        (self.speed, self.owed, self.due) = (speed.map(|it| it.clamp(1.0 / 64.0, 1024.0)), 0, Instant::now());
    }

    /// Other rules may take far longer over a step, or have far fewer to a frame.
    pub fn note_new_rules(&mut self, scenario: &Scenario) {
        (self.owed, self.slice) = (self.owed.min(every(scenario)), 1);
        self.due = self.due.min(Instant::now() + LONGEST_FRAME);
    }

    /// Owes the steps of one frame, whatever the speed.
    pub fn owe_frame(&mut self, scenario: &Scenario) {
        self.owed += every(scenario);
    }

    /// The steps to take now, if so many are `done`.
    pub fn steps_due(&mut self, scenario: &Scenario, done: u32, is_playing: bool) -> u64 {
        let (now, skip) = (Instant::now(), scenario.steps_before(0));
        match self.speed {
            _ if self.owed > 0 || !is_playing => {}
            None => return self.slice,
            _ if u64::from(done) < skip => return self.slice.min(skip - u64::from(done)),
            Some(speed) if now >= self.due => {
                let every = every(scenario) as f64;
                self.owed = (every * speed).round().max(1.0) as u64;
                let period = Duration::from_secs_f64(self.owed as f64 / (every * speed * scenario.fps()));
                // Time that has been lost is not made up.
                self.due = (self.due + period).max(now);
            }
            Some(_) => {}
        }
        self.owed.min(self.slice)
    }

    pub fn note_steps(&mut self, steps: u64, took: Duration) {
        self.owed = self.owed.saturating_sub(steps);
        self.slice = ((steps as f64 * SLICE.div_duration_f64(took)) as u64).clamp(1, (2 * self.slice).min(1 << 20));
        self.window.1 += steps;
        if self.window.0.elapsed() >= RATE_WINDOW {
            self.rate = self.window.1 as f64 / self.window.0.elapsed().as_secs_f64();
            self.window = (Instant::now(), 0);
        }
    }

    /// A pause is no part of the rate.
    pub fn note_pause(&mut self) {
        self.window = (Instant::now(), 0);
    }

    /// How long there is nothing to do.
    pub fn rest(&self) -> Duration {
        self.due.saturating_duration_since(Instant::now())
    }

    /// Whether to show the present state, while there `are_more` steps to take at once or not. With more to take,
    /// painting gets a third of the time at most.
    pub fn may_paint(&self, are_more: bool) -> bool {
        let (ended, took) = self.painted;
        match self.speed {
            _ if !are_more => true,
            Some(_) if self.owed > 0 => ended.elapsed() >= LONGEST_FRAME.max(2 * took),
            _ => ended.elapsed() >= SHORTEST_FRAME.saturating_sub(took).max(2 * took),
        }
    }

    pub fn owes_steps(&self) -> bool {
        self.owed > 0
    }

    pub fn note_painting(&mut self, took: Duration) {
        self.painted = (Instant::now(), took);
    }
}
