use crate::sys;
use std::ffi::{c_char, CStr, CString};
use std::fmt;

/// The statuses that this crate's calls can meet. docs/c.md gives their causes.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum ErrorKind {
    Invalid,
    Unsupported,
    Unavailable,
    CompileFailed,
    LinkFailed,
    OutOfMemory,
    Other,
}

#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn invalid(message: String) -> Self {
        let kind = ErrorKind::Invalid;
        Self { kind, message }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl sys::Status {
    /// It must follow its call at once, since the thread's next failure replaces the message.
    pub(crate) fn check(self) -> Result<()> {
        let kind = match self.0 {
            0 => return Ok(()),
            1 => ErrorKind::Invalid,
            2 => ErrorKind::Unsupported,
            3 => ErrorKind::Unavailable,
            4 => ErrorKind::CompileFailed,
            5 => ErrorKind::LinkFailed,
            6 => ErrorKind::OutOfMemory,
            _ => ErrorKind::Other,
        };
        // SAFETY: the message is never null.
        let message = unsafe { from_c(sys::lf_last_error()) };
        Err(Error { kind, message })
    }
}

pub(crate) fn to_c(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::invalid(format!("{text:?} holds a NUL")))
}

/// # Safety
/// `text` points to a string that ends in a NUL.
pub(crate) unsafe fn from_c(text: *const c_char) -> String {
    CStr::from_ptr(text).to_string_lossy().into_owned()
}
