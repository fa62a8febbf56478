//! Runs many simulations side by side.
//!
//! There is a worker for each core, and each takes the next job when it is free. A run on one thread wastes nothing on
//! sharing its steps out, so runs get more only when there are too few of them, or too little memory, to fill the cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};

use morphogen::{Engine, Error, Scenario};

use crate::report::{self, Failure, Outcome};

/// The whole machine, in the units that runs take it up in.
const WHOLE: usize = 1 << 20;

struct Batch<'a> {
    engine: &'a Engine,
    cores: usize,
    jobs: usize,
    /// How much of the machine the runs under way take up.
    taken: Mutex<usize>,
    freed: Condvar,
}

/// A job's place in its batch.
pub struct Turn<'a> {
    batch: &'a Batch<'a>,
    place: usize,
}

/// Room on the machine, which is given back when this is dropped.
struct Room<'a>(&'a Batch<'a>, usize);

/// Does `each` for every job, going on past faults but not past an interruption.
pub fn run<T: Sync>(jobs: &[T], engine: &Engine, each: impl Fn(&T, &Turn) -> Outcome + Sync) -> Outcome {
    let batch = &Batch { engine, cores: engine.cores(), jobs: jobs.len(), taken: Mutex::new(0), freed: Condvar::new() };
    let next = AtomicUsize::new(0);
    let outcome = report::with_count(jobs.len(), |count_one| {
        let work = || {
            let mut outcome = Ok(());
            loop {
                let place = next.fetch_add(1, Ordering::Relaxed);
                let Some(job) = jobs.get(place).filter(|_| !engine.monitor.is_interrupted()) else { return outcome };
                outcome = outcome.and(each(job, &Turn { batch, place }));
                count_one();
            }
        };
        std::thread::scope(|scope| {
            let workers = (0..batch.cores.min(jobs.len())).map(|_| scope.spawn(|| Engine::on_one_thread(work)?));
            let ended = workers.collect::<Vec<_>>().into_iter().map(|worker| worker.join());
            ended.map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).fold(Ok(()), Outcome::and)
        })
    });
    if engine.monitor.is_interrupted() { Err(Failure::Interrupted) } else { outcome }
}

impl Turn<'_> {
    /// Waits until there is room for so many `steps` of a scenario, and then gives `work` the engine to take them on.
    pub fn simulate<T>(
        &self,
        scenario: &Scenario,
        steps: u64,
        work: impl FnOnce(&Engine) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Batch { engine, cores, jobs, .. } = *self.batch;
        let (engine, share) = Engine { planned_steps: Some(steps), ..engine.clone() }.for_batch(scenario, jobs)?;
        let room = self.batch.wait_for(((share * WHOLE as f64) as usize).max(1));
        if engine.monitor.is_interrupted() {
            return Err(Error::Interrupted);
        }
        work(&Engine { threads: Some(threads(cores, WHOLE / room.1, self.place, jobs)), ..engine })
    }
}

/// The threads for the job at `place`, if as many as `fitting` like it fit on the machine at once.
fn threads(cores: usize, fitting: usize, place: usize, jobs: usize) -> usize {
    let abreast = cores.min(fitting);
    // Those of the last round would otherwise leave cores idle.
    cores.div_ceil(abreast.min(jobs - place / abreast * abreast))
}

impl Batch<'_> {
    fn wait_for(&self, share: usize) -> Room<'_> {
        let taken = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        *self.freed.wait_while(taken, |taken| *taken + share > WHOLE).unwrap_or_else(PoisonError::into_inner) += share;
        Room(self, share)
    }
}

impl Drop for Room<'_> {
    fn drop(&mut self) {
        *self.0.taken.lock().unwrap_or_else(PoisonError::into_inner) -= self.1;
        self.0.freed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_share_the_cores_only_when_they_are_too_few_or_too_large_to_fill_them() {
        let all = |cores, fitting, jobs| (0..jobs).map(|at| threads(cores, fitting, at, jobs)).collect::<Vec<_>>();
        assert_eq!(all(4, 1000, 8), [1; 8]);
        assert_eq!(all(4, 1000, 6), [1, 1, 1, 1, 2, 2]);
        assert_eq!(all(16, 1000, 2), [8, 8]);
        assert_eq!(all(16, 2, 5), [8, 8, 8, 8, 16]);
        assert_eq!(all(16, 1, 2), [16, 16]);
    }

    #[test]
    fn runs_never_take_up_more_than_the_machine() {
        let engine = &Engine::default();
        let batch = Batch { engine, cores: 8, jobs: 8, taken: Mutex::new(0), freed: Condvar::new() };
        let inside = AtomicUsize::new(0);
        let visit = || {
            let _room = batch.wait_for(WHOLE / 3 + 1);
            assert!(inside.fetch_add(1, Ordering::SeqCst) < 2);
            std::thread::yield_now();
            inside.fetch_sub(1, Ordering::SeqCst);
        };
        std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(|| (0..50).for_each(|_| visit())))));
        assert_eq!(batch.taken.into_inner().unwrap(), 0);
    }
}
