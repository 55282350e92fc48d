//! One edit under which many functions each note that they were entered.

use std::collections::{BTreeMap, BTreeSet};

use super::edit::{Change, Splice};
use super::outline::{Outline, covers};
use super::{Edit, runtime};

/// Holds the path of the file to which a process appends the mark of each function that it enters.
pub const SURVEY_VARIABLE: &str = "JOULESPEC_SURVEY";

/// Tells in one run of a test which edits it cannot notice, because it never enters their function.
pub struct Survey {
    /// Puts the marks in. Absent when no function can bear one.
    pub edit: Option<Edit>,
    /// For each edit, the mark of its function, if that can bear one.
    pub marks: Vec<Option<u32>>,
}

impl Survey {
    /// The marks in a file that surveyed processes wrote.
    pub fn entered(log: &[u8]) -> BTreeSet<u32> {
        log.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect()
    }
}

impl Outline<'_> {
    /// The survey of the functions that these edits change.
    pub fn survey<'e>(&self, edits: impl IntoIterator<Item = &'e Edit>) -> Survey {
        let mut files: BTreeMap<&str, BTreeMap<usize, (u32, usize)>> = BTreeMap::new();
        let mut count = 0;
        let mut mark_of = |edit: &'e Edit| {
            let (file, change) = edit.changes.first_key_value()?;
            let shape = self.check_weavable(file).ok().and_then(|()| self.shape(file))?;
            let function = shape.function_holding(change.in_place(file)?)?;
            let start = function.body.start;
            let is_test = covers(&shape.regions.tests, start)
                || self.uses(file).all(|(it, _)| it.only_in_tests);
            if is_test || function.is_const {
                return None;
            }
            let (mark, _) = files.entry(file).or_default().entry(start).or_insert_with(|| {
                count += 1;
                (count - 1, function.depth)
            });
            Some(*mark)
        };
        let marks = edits.into_iter().map(&mut mark_of).collect();
        let changes = files.into_iter().map(|(file, functions)| {
            let insert = |at, text: String| Splice { start: at, end: at, text: text.into_bytes() };
            let calls = functions.into_iter().map(|(start, (mark, depth))| {
                insert(start, format!(" {}::mark({mark});", runtime::path(depth)))
            });
            let end = self.sources.read(file).map_or(0, |source| source.len());
            let splices = calls.chain([insert(end, module(count))]).collect();
            (file.to_owned(), Change::Write { from: Some(file.to_owned()), splices })
        });
        Survey { edit: Edit::new(changes.collect(), self.sources).ok(), marks }
    }
}

/// Like the switch's module, it needs neither `std` nor Rust's allocator.
fn module(marks: u32) -> String {
    format!(
        r#"
mod {module} {{
    extern crate core;
    use self::core::ffi::{{c_char, c_int, c_void}};
    use self::core::sync::atomic::{{AtomicBool, Ordering}};
    unsafe extern "C" {{
        fn getenv(name: *const c_char) -> *mut c_char;
        fn fopen(path: *const c_char, mode: *const c_char) -> *mut c_void;
        fn fwrite(items: *const c_void, size: usize, count: usize, file: *mut c_void) -> usize;
        fn fclose(file: *mut c_void) -> c_int;
    }}
    const UNSEEN: AtomicBool = AtomicBool::new(false);
    static SEEN: [AtomicBool; {marks}] = [UNSEEN; {marks}];
    pub fn mark(mark: u32) {{
        if SEEN[mark as usize].swap(true, Ordering::Relaxed) {{
            return;
        }}
        unsafe {{
            let path = getenv(b"{SURVEY_VARIABLE}\0" as *const u8 as *const c_char);
            if path.is_null() {{
                return;
            }}
            let file = fopen(path, b"ab\0" as *const u8 as *const c_char);
            if !file.is_null() {{
                fwrite(&mark as *const u32 as *const c_void, 4, 1, file);
                fclose(file);
            }}
        }}
    }}
}}
"#,
        module = runtime::MODULE
    )
}
