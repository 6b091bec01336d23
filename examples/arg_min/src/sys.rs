//! The part of lanefold.h that this crate needs. A struct that carries its size leaves out its last members.

use std::ffi::{c_char, c_void};

pub const SLOT_VALUE: u32 = 1;
pub const SLOT_BUFFER: u32 = 2;
pub const SLOT_READ_ONLY_BUFFER: u32 = 3;

macro_rules! opaque {
    ($($name:ident),*) => {
        $(#[repr(C)] pub struct $name([u8; 0]);)*
    };
}
opaque!(Builder, Type, Op, Iter, Plan);

#[must_use]
#[repr(transparent)]
pub struct Status(pub i32);

/// The first member of a struct that may grow.
pub const fn size_of<T>() -> u32 {
    std::mem::size_of::<T>() as u32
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
pub struct OpDesc {
    pub size: u32,
    pub flags: u32,
    pub entry: *const c_char,
    pub source: *const c_char,
    pub result: *const Type,
    pub state: *const Type,
    pub state_slot: u32,
    pub reserved: u32,
}

#[repr(C)]
pub struct Member {
    pub name: *const c_char,
    pub iter: *const Iter,
    pub op: *const Op,
    pub item: *const Type,
    pub slot: u32,
    pub reserved: u32,
}

#[repr(C)]
pub struct SlotInfo {
    pub size: u32,
    pub kind: u32,
    pub name: *const c_char,
    pub item: *const Type,
}

#[repr(C)]
pub struct TypeInfo {
    pub size: u32,
    pub kind: u32,
    pub name: *const c_char,
    pub bytes: usize,
    pub alignment: usize,
    pub element: *const Type,
    pub length: usize,
    pub scalar: u32,
    pub reserved: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Arg {
    pub data: *const c_void,
    pub bytes: usize,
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
    pub fn lf_last_error() -> *const c_char;

    pub fn lf_builder_create(target: &Target, out: &mut *mut Builder) -> Status;
    pub fn lf_builder_destroy(builder: *mut Builder);
    pub fn lf_type_scalar(builder: *mut Builder, scalar: u32) -> *const Type;
    pub fn lf_type_query(item: *const Type, out: &mut TypeInfo) -> Status;
    pub fn lf_op_builtin(builder: *mut Builder, kind: u32) -> *const Op;
    pub fn lf_op_create(builder: *mut Builder, desc: &OpDesc) -> *const Op;
    pub fn lf_iter_buffer(builder: *mut Builder, item: *const Type, memory: u32) -> *const Iter;
    pub fn lf_iter_constant(builder: *mut Builder, item: *const Type, value: u32) -> *const Iter;
    pub fn lf_iter_counting(builder: *mut Builder, item: *const Type, start: u32) -> *const Iter;
    pub fn lf_iter_reverse(builder: *mut Builder, base: *const Iter) -> *const Iter;
    pub fn lf_iter_transform(
        builder: *mut Builder,
        base: *const Iter,
        op: *const Op,
    ) -> *const Iter;
    pub fn lf_iter_zip(
        builder: *mut Builder,
        record: *const Type,
        parts: *const *const Iter,
        part_count: usize,
    ) -> *const Iter;
    pub fn lf_build(
        builder: *mut Builder,
        algorithm: *const c_char,
        members: *const Member,
        member_count: usize,
        out: &mut *mut Plan,
    ) -> Status;

    pub fn lf_plan_slot_count(plan: *const Plan, out: &mut usize) -> Status;
    pub fn lf_plan_slot(plan: *const Plan, slot: u32, out: &mut SlotInfo) -> Status;
    pub fn lf_plan_compute(plan: *const Plan, call: &Call) -> Status;
    pub fn lf_plan_destroy(plan: *mut Plan);
}
