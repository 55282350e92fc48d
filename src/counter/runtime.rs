//! The module that is appended to each woven file, and that its switches ask which arm to run.

/// Holds the number of the arm to run, in decimal; 0 runs the original.
pub const ARM_VARIABLE: &str = "JOULESPEC_ARM";
/// Holds the path of a file that is removed when the arm is first entered.
pub const ENTERED_VARIABLE: &str = "JOULESPEC_ENTERED";

pub(super) const MODULE: &str = "__joulespec";

/// The path to the module from within `depth` inline modules.
pub(super) fn path(depth: usize) -> String {
    format!("self::{}{MODULE}", "super::".repeat(depth))
}

/// The module's source, valid in every edition and with neither `std` nor a prelude.
///
/// It allocates nothing, so it can run inside an allocator or a test that counts allocations. A process
/// that cannot tell which arm to run, or cannot say that it entered one, removes `sighted_marker`.
pub(super) fn module(sighted_marker: &str, more_items: &str) -> String {
    let marker = sighted_marker.as_bytes().escape_ascii();
    format!(
        r#"
mod {MODULE} {{
    extern crate core;
    use self::core::ffi::{{c_char, c_int}};
    use self::core::sync::atomic::{{AtomicBool, AtomicU32, Ordering}};
    unsafe extern "C" {{
        fn getenv(name: *const c_char) -> *mut c_char;
        fn remove(path: *const c_char) -> c_int;
    }}
    static ARM: AtomicU32 = AtomicU32::new({UNREAD});
    static ENTERED: AtomicBool = AtomicBool::new(false);
    pub fn on() -> u32 {{
        match ARM.load(Ordering::Relaxed) {{
            {UNREAD} => read(),
            arm => arm,
        }}
    }}
    fn read() -> u32 {{
        let mut arm = 0u32;
        let mut digit = variable(b"{ARM_VARIABLE}\0") as *const u8;
        unsafe {{
            while !digit.is_null() && *digit >= b'0' && *digit <= b'9' {{
                arm = arm.wrapping_mul(10).wrapping_add((*digit - b'0') as u32);
                digit = digit.add(1);
            }}
        }}
        ARM.store(arm, Ordering::Relaxed);
        arm
    }}
    pub fn enter() -> bool {{
        if !ENTERED.load(Ordering::Relaxed) {{
            let path = variable(b"{ENTERED_VARIABLE}\0");
            if !path.is_null() {{
                unsafe {{ remove(path) }};
            }}
            ENTERED.store(true, Ordering::Relaxed);
        }}
        true
    }}
    fn variable(name: &[u8]) -> *const c_char {{
        let value = unsafe {{ getenv(name.as_ptr() as *const c_char) }};
        if value.is_null() {{
            unsafe {{ remove(b"{marker}\0" as *const u8 as *const c_char) }};
        }}
        value
    }}{more_items}
}}
"#
    )
}

/// Stands for "not read yet", so it is no arm's number.
pub(super) const UNREAD: u32 = u32::MAX;
