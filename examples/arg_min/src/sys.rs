//! The part of lanefold.h that a reduction needs. Members that later versions add may be left out, since
//! each struct carries its size.

use std::ffi::{c_char, c_void, CStr};

pub const LF_BACKEND_HOST: u32 = 1;
pub const LF_I64: u32 = 5;
pub const LF_F32: u32 = 12;
pub const LF_MINIMUM: u32 = 3;

macro_rules! opaque {
    ($($name:ident),*) => {
        $(#[repr(C)] pub struct $name([u8; 0]);)*
    };
}
opaque!(Builder, Type, Op, Iter, Plan);

#[must_use]
#[repr(transparent)]
pub struct Status(i32);

impl Status {
    pub fn check(self) -> Result<(), String> {
        if self.0 == 0 {
            return Ok(());
        }
        // SAFETY: the message is never null, and is copied before this thread's next call.
        let message = unsafe { CStr::from_ptr(lf_last_error()) };
        Err(message.to_string_lossy().into_owned())
    }
}

#[repr(C)]
pub struct Target {
    pub size: u32,
    pub backend: u32,
    pub arch: *const c_char,
    pub prelude: *const c_char,
    pub options: *const *const c_char,
    pub option_count: usize,
    pub flags: u32,
    pub seed: u32,
}

#[repr(C)]
pub struct ReduceDesc {
    pub size: u32,
    pub flags: u32,
    pub input: *const Iter,
    pub output: *const Iter,
    pub op: *const Op,
    pub init: *const Iter,
    pub accumulator: *const Type,
}

#[repr(C)]
pub struct Arg {
    data: *const c_void,
    bytes: usize,
}

impl Arg {
    pub fn reading<T: ?Sized>(value: &T) -> Self {
        Self {
            bytes: std::mem::size_of_val(value),
            data: (value as *const T).cast(),
        }
    }

    pub fn writing<T>(value: &mut T) -> Self {
        Self {
            bytes: std::mem::size_of::<T>(),
            data: (value as *mut T).cast(),
        }
    }
}

#[repr(C)]
pub struct Call {
    pub size: u32,
    pub flags: u32,
    pub count: i64,
    pub args: *const Arg,
    pub arg_count: usize,
    pub stream: *mut c_void,
    pub scratch: *mut c_void,
    pub scratch_bytes: usize,
}

#[link(name = "lanefold")]
extern "C" {
    fn lf_last_error() -> *const c_char;
    pub fn lf_builder_create(target: &Target, out: &mut *mut Builder) -> Status;
    pub fn lf_builder_destroy(builder: *mut Builder);
    pub fn lf_type_scalar(builder: *mut Builder, scalar: u32) -> *const Type;
    pub fn lf_op_builtin(builder: *mut Builder, kind: u32) -> *const Op;
    pub fn lf_iter_buffer(builder: *mut Builder, item: *const Type, memory: u32) -> *const Iter;
    pub fn lf_iter_counting(builder: *mut Builder, item: *const Type, start: u32) -> *const Iter;
    pub fn lf_iter_zip(
        builder: *mut Builder,
        record: *const Type,
        parts: *const *const Iter,
        part_count: usize,
    ) -> *const Iter;
    pub fn lf_reduce_build(builder: *mut Builder, desc: &ReduceDesc, out: &mut *mut Plan)
        -> Status;
    pub fn lf_plan_compute(plan: *const Plan, call: &Call) -> Status;
    pub fn lf_plan_destroy(plan: *mut Plan);
}
