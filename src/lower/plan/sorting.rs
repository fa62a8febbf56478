//! Puts a sort before each phase that searches a pool which has changed since its last one.

use std::collections::{BTreeMap, HashMap};

use super::{Draft, Storage};
use crate::ir::graph::Graph;
use crate::ir::{Action, Effect, Node, Pool, PoolId};

impl Storage {
    /// The drafts of all `phases`, each with how often it runs, and the sorts that they need.
    pub(super) fn with_sorts(
        &self,
        graph: &Graph,
        phases: Vec<(Vec<Draft>, u32)>,
        pools: &[Pool],
    ) -> Vec<(Draft, u32)> {
        let mut drafts = Vec::new();
        // How often each pool that is still in order was sorted, and the most often that each has been at all.
        let (mut in_order, mut ever): (HashMap<PoolId, u32>, HashMap<PoolId, u32>) = Default::default();
        for (phase, every) in phases {
            let mut reaches: BTreeMap<PoolId, u32> = BTreeMap::new();
            for node in phase.iter().filter_map(Draft::task).flat_map(|task| task.nodes(graph)) {
                if let Node::Search(search) = node {
                    let reach = reaches.entry(search.pool).or_default();
                    *reach = self.searches[&node].0.max(*reach);
                }
            }
            for (pool, reach) in reaches {
                if in_order.get(&pool).is_none_or(|period| !every.is_multiple_of(*period)) {
                    drafts.push((Draft::Ready("sort", Action::Sort { pool, reach: Some(reach) }), every));
                    in_order.insert(pool, every);
                    ever.entry(pool).and_modify(|period| *period = every.min(*period)).or_insert(every);
                }
            }
            for draft in phase {
                let moved: Vec<_> = match &draft {
                    Draft::Ready(_, Action::Sort { pool, .. })
                        if ever.get(pool).is_some_and(|period| *period <= every) =>
                    {
                        continue;
                    }
                    Draft::Ready(_, Action::Swap(column, _)) => vec![*column],
                    Draft::Kernel { task, .. } => task.all_effects().flat_map(Effect::buffers).collect(),
                    _ => Vec::new(),
                };
                let bears =
                    |pool: PoolId| draft.task().is_some_and(|task| task.loops.iter().any(|it| it.bears == Some(pool)));
                in_order.retain(|pool, _| {
                    !bears(*pool) && !pools[pool.index()].position.iter().any(|column| moved.contains(column))
                });
                drafts.push((draft, every));
            }
        }
        drafts
    }
}
