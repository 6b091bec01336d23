//! A small safe binding to Lanefold, for slices of numbers on the CPU. It names no algorithm:
//! [`Builder::build`] takes any of them, with its members by name.
//!
//! ```
//! use lanefold::{Arg, Backend, Builder, Builtin};
//!
//! let builder = Builder::new(Backend::Host)?;
//! let members = [
//!     ("in", builder.buffer::<i32>().into()),
//!     ("out", builder.buffer::<i64>().into()),
//!     ("op", builder.builtin(Builtin::Plus).into()),
//! ];
//! let scan = builder.build("scan", &members)?;
//!
//! let mut sums = [0_i64; 3];
//! scan.compute(3, &mut [Arg::input(&[3, 1, 4]), Arg::output(&mut sums)])?;
//! assert_eq!(sums, [3, 4, 8]);
//! # Ok::<(), lanefold::Error>(())
//! ```

mod builder;
mod error;
mod plan;
mod scalar;
mod sys;

pub use builder::{Backend, Builder, Builtin, Iter, Member, Op, Slot, Type};
pub use error::{Error, ErrorKind, Result};
pub use plan::{Arg, Plan};
pub use scalar::Scalar;
