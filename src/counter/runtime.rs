//! The module that is appended to each woven file, and that its switches ask which arm to run.

use super::Arm;

/// Holds the number of the arm to run, in decimal; 0 runs the original.
pub const ARM_VARIABLE: &str = "JOULESPEC_ARM";
/// Holds the path of a file that is removed or changed when the arm is first entered.
pub const ENTERED_VARIABLE: &str = "JOULESPEC_ENTERED";
/// What that file holds until then.
pub const NOT_ENTERED: &[u8] = &[0];

pub(super) const MODULE: &str = "__joulespec";

/// The path to the module from within `depth` inline modules.
pub(super) fn path(depth: usize) -> String {
    format!("self::{}{MODULE}", "super::".repeat(depth))
}

/// Goes into the module of a file in which these arms are in a `const fn`, which can call nothing outside.
///
/// So the arm is read before `main`, and tells of its entry through shared memory. A constant that reaches
/// a switch does not compile, so in a build that succeeds every constant is as the literal edit would have it.
pub(super) fn for_const_fn(arms: &[&Arm]) -> String {
    let arms = pattern(arms);
    format!(
        r#"
    pub mod constant {{
        use super::core::ffi::{{c_char, c_int, c_long}};
        unsafe extern "C" {{
            fn open(path: *const c_char, flags: c_int, ...) -> c_int;
            fn mmap(at: *mut u8, length: usize, rights: c_int, flags: c_int, file: c_int, offset: c_long) -> *mut u8;
            fn close(file: c_int) -> c_int;
        }}
        static mut ARM: u32 = {UNREAD};
        static mut ENTERED: *mut u8 = 0 as *mut u8;
        pub const fn on() -> u32 {{
            match unsafe {{ ARM }} {{
                {UNREAD} => super::core::panic!("the switch has not been read"),
                arm => arm,
            }}
        }}
        pub const fn enter() -> bool {{
            unsafe {{ *ENTERED = 1 }};
            true
        }}
        extern "C" fn start() {{
            const READ_AND_WRITE: (c_int, c_int) = (2, 3);
            const SHARED: c_int = 1;
            unsafe {{
                ARM = super::on();
                if let {arms} = ARM {{
                    let file = open(super::variable(b"{ENTERED_VARIABLE}\0"), READ_AND_WRITE.0);
                    ENTERED = mmap(ENTERED, 1, READ_AND_WRITE.1, SHARED, file, 0);
                    close(file);
                    if ENTERED as isize == -1 {{
                        ARM = 0;
                        super::go_blind();
                    }}
                }}
            }}
        }}
        #[used]
        #[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
        #[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
        static START: extern "C" fn() = start;
    }}"#
    )
}

/// Matches the number of any of these arms.
pub(super) fn pattern(arms: &[&Arm]) -> String {
    arms.iter().map(|arm| arm.number().to_string()).collect::<Vec<_>>().join(" | ")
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
        // Unoptimised, `load` is three calls deep. The value is written only as what it will stay.
        match unsafe {{ *(&raw const ARM as *const u32) }} {{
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
            go_blind();
        }}
        value
    }}
    fn go_blind() {{
        unsafe {{ remove(b"{marker}\0" as *const u8 as *const c_char) }};
    }}{more_items}
}}
"#
    )
}

/// Stands for "not read yet", so it is no arm's number.
pub(super) const UNREAD: u32 = u32::MAX;
