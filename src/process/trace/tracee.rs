//! Reads the arguments of a paused system call out of the calling process.

#![allow(unsafe_code)]

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::{fs, io};

use super::calls::PathArgument;

/// A read that crosses into an unmapped page fails whole, so none crosses a multiple of this.
const CHUNK: u64 = 512;

/// A thread that is paused in a system call.
pub(super) struct Tracee<'a> {
    pub thread: u32,
    pub arguments: &'a [u64; 6],
}

impl Tracee<'_> {
    fn read(&self, address: u64, buffer: &mut [u8]) -> io::Result<()> {
        let local = libc::iovec { iov_base: buffer.as_mut_ptr().cast(), iov_len: buffer.len() };
        let remote = libc::iovec { iov_base: address as *mut _, iov_len: buffer.len() };
        // SAFETY: the kernel writes at most `buffer.len()` bytes, into `buffer`.
        let read = unsafe { libc::process_vm_readv(self.thread as i32, &local, 1, &remote, 1, 0) };
        if read < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }

    pub(super) fn word(&self, address: u64) -> io::Result<u64> {
        let mut bytes = [0; 8];
        self.read(address, &mut bytes)?;
        Ok(u64::from_ne_bytes(bytes))
    }

    fn string(&self, mut address: u64) -> io::Result<OsString> {
        let mut bytes = Vec::new();
        let mut chunk = [0; CHUNK as usize];
        loop {
            let chunk = &mut chunk[..(CHUNK - address % CHUNK) as usize];
            self.read(address, chunk)?;
            let end = chunk.iter().position(|&byte| byte == 0);
            bytes.extend(&chunk[..end.unwrap_or(chunk.len())]);
            if end.is_some() {
                return Ok(OsString::from_vec(bytes));
            }
            address += chunk.len() as u64;
        }
    }

    /// The null-terminated array of strings at this argument.
    pub(super) fn strings(&self, position: usize) -> io::Result<Vec<OsString>> {
        let mut strings = Vec::new();
        loop {
            match self.word(self.arguments[position] + 8 * strings.len() as u64)? {
                0 => return Ok(strings),
                address => strings.push(self.string(address)?),
            }
        }
    }

    /// What the descriptor at this argument is open on; absent if it is not open on a path.
    pub(super) fn descriptor(&self, position: Option<usize>) -> io::Result<Option<PathBuf>> {
        let link = match position.map(|position| self.arguments[position] as i32) {
            None | Some(libc::AT_FDCWD) => format!("/proc/{}/cwd", self.thread),
            Some(fd) => format!("/proc/{}/fd/{fd}", self.thread),
        };
        match fs::read_link(link) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            target => Ok(Some(target?).filter(|path| path.is_absolute())),
        }
    }

    /// The absolute path that the call names; absent if the call names none, and will fail.
    pub(super) fn path(&self, argument: PathArgument) -> io::Result<Option<PathBuf>> {
        let path = match self.string(self.arguments[argument.path]) {
            Err(error) if error.raw_os_error() == Some(libc::EFAULT) => return Ok(None),
            path => PathBuf::from(path?),
        };
        if path.is_absolute() {
            return Ok(Some(path));
        }
        Ok(self.descriptor(argument.directory)?.map(|directory| directory.join(path)))
    }
}
