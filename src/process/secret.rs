//! Takes a secret out of the environment, so that no child can find it.

#![allow(unsafe_code)]

/// Reads the variable, and wipes it from our environment and from `/proc/<pid>/environ`.
///
/// Call it only before the first thread starts.
pub fn take_secret(name: &str) -> Option<String> {
    let secret = std::env::var_os(name)?;
    #[cfg(unix)]
    if let Ok(name) = std::ffi::CString::new(name) {
        // The kernel shows the original block, which unsetting a variable leaves as it was.
        // SAFETY: `getenv` returns null or a writable C string, and no other thread exists.
        unsafe {
            let value = libc::getenv(name.as_ptr());
            if !value.is_null() {
                value.write_bytes(0, libc::strlen(value));
            }
        }
    }
    // SAFETY: no other thread exists.
    unsafe { std::env::remove_var(name) };
    Some(secret.to_string_lossy().into_owned())
}
