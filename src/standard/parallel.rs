//! Spreads independent pieces of work, such as signature checks, over the cores.

use std::num::NonZeroUsize;
use std::thread;

/// Fewer items than this are not worth starting a thread for.
const ITEMS_WORTH_A_THREAD: usize = 32;

/// Like `items.iter().map(each).collect()`, in the same order.
pub(super) fn map<'a, T: Sync, U: Send>(
    items: &'a [T],
    each: impl Fn(&'a T) -> U + Sync,
) -> Vec<U> {
    let run = |chunk: &'a [T]| chunk.iter().map(&each).collect::<Vec<_>>();
    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let mut chunks = items.chunks(items.len().div_ceil(cores).max(ITEMS_WORTH_A_THREAD));
    let first = chunks.next().unwrap_or_default();
    thread::scope(|scope| {
        let workers: Vec<_> = chunks.map(|chunk| scope.spawn(move || run(chunk))).collect();
        let mut results = run(first);
        for worker in workers {
            results.extend(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    })
}
