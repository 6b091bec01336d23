use crate::error::{to_c, Error, Result};
use crate::{sys, Plan, Scalar};
use std::cell::Cell;
use std::ffi::CStr;
use std::marker::PhantomData;
use std::mem::zeroed;
use std::ptr::{null, null_mut};

/// The back ends that have finished with a call's memory when it returns. CUDA's has not, so a borrow would
/// end too soon there.
#[derive(Clone, Copy, Debug)]
pub enum Backend {
    Host = 1,
    Simulator = 2,
}

/// The built-in ops that are defined for all operands, unlike a division.
#[derive(Clone, Copy, Debug)]
pub enum Builtin {
    Plus = 1,
    Multiplies = 2,
    Minimum = 3,
    Maximum = 4,
    EqualTo = 9,
    Greater = 11,
    Less = 12,
}

// Each handle borrows the builder that owns it, and is null if making it failed.
#[derive(Clone, Copy)]
pub struct Iter<'b>(*const sys::Iter, PhantomData<&'b Builder>);
#[derive(Clone, Copy)]
pub struct Op<'b>(*const sys::Op, PhantomData<&'b Builder>);
#[derive(Clone, Copy)]
pub struct Type<'b>(*const sys::Type, PhantomData<&'b Builder>);
#[derive(Clone, Copy)]
pub struct Slot<'b>(u32, PhantomData<&'b Builder>);

/// What an algorithm takes under one name.
#[derive(Clone, Copy)]
pub enum Member<'b> {
    Iter(Iter<'b>),
    Op(Op<'b>),
    Type(Type<'b>),
    Slot(Slot<'b>),
    Flag,
}

macro_rules! members_from {
    ($($handle:ident),*) => {$(
        impl<'b> From<$handle<'b>> for Member<'b> {
            fn from(handle: $handle<'b>) -> Self {
                Self::$handle(handle)
            }
        }
    )*};
}
members_from!(Iter, Op, Type, Slot);

impl Member<'_> {
    fn has_failed(self) -> bool {
        match self {
            Self::Iter(iter) => iter.0.is_null(),
            Self::Op(op) => op.0.is_null(),
            Self::Type(item) => item.0.is_null(),
            Self::Slot(_) | Self::Flag => false,
        }
    }

    fn named(self, name: &CStr) -> sys::Member {
        // SAFETY: its fields are numbers and raw pointers.
        let mut member: sys::Member = unsafe { zeroed() };
        member.name = name.as_ptr();
        match self {
            Self::Iter(iter) => member.iter = iter.0,
            Self::Op(op) => member.op = op.0,
            Self::Type(item) => member.item = item.0,
            Self::Slot(slot) => member.slot = slot.0,
            Self::Flag => {}
        }
        member
    }
}

/// Describes work. Each buffer, constant, counting iterator and slot takes the next place among a call's args.
/// The next [`build`](Self::build) reports a mistake in any of them.
///
/// What it makes cannot outlive it:
///
/// ```compile_fail,E0505
/// let builder = lanefold::Builder::new(lanefold::Backend::Host).unwrap();
/// let items = builder.buffer::<i32>();
/// drop(builder);
/// let _member = lanefold::Member::Iter(items);
/// ```
pub struct Builder {
    raw: *mut sys::Builder,
    slot_count: Cell<u32>,
}

impl Builder {
    pub fn new(backend: Backend) -> Result<Self> {
        let target = sys::Target {
            size: sys::size_of::<sys::Target>(),
            backend: backend as u32,
            // SAFETY: zero is every member's default.
            ..unsafe { zeroed() }
        };
        let mut raw = null_mut();
        // SAFETY: the target points to nothing.
        unsafe { sys::lf_builder_create(&target, &mut raw) }.check()?;
        let slot_count = Cell::new(0);
        Ok(Self { raw, slot_count })
    }

    /// For a number that an algorithm takes, such as `k`. Its arg is a value.
    pub fn slot(&self) -> Slot<'_> {
        let slot = self.slot_count.get();
        self.slot_count.set(slot + 1);
        Slot(slot, PhantomData)
    }

    pub fn scalar<T: Scalar>(&self) -> Type<'_> {
        // SAFETY: the builder is alive.
        let raw = unsafe { sys::lf_type_scalar(self.raw, T::CODE) };
        Type(raw, PhantomData)
    }

    /// Its arg is an input, or an output. As both members of one algorithm, it works in place.
    pub fn buffer<T: Scalar>(&self) -> Iter<'_> {
        // SAFETY: the builder is alive, and made the type.
        let raw = unsafe { sys::lf_iter_buffer(self.raw, self.scalar::<T>().0, self.slot().0) };
        Iter(raw, PhantomData)
    }

    /// Its arg is the value that it repeats.
    pub fn constant<T: Scalar>(&self) -> Iter<'_> {
        // SAFETY: the builder is alive, and made the type.
        let raw = unsafe { sys::lf_iter_constant(self.raw, self.scalar::<T>().0, self.slot().0) };
        Iter(raw, PhantomData)
    }

    /// Its arg is the value that it starts from.
    pub fn counting<T: Scalar>(&self) -> Iter<'_> {
        // SAFETY: the builder is alive, and made the type.
        let raw = unsafe { sys::lf_iter_counting(self.raw, self.scalar::<T>().0, self.slot().0) };
        Iter(raw, PhantomData)
    }

    pub fn reverse(&self, base: Iter<'_>) -> Iter<'_> {
        // SAFETY: the handle is alive or null, and the library refuses another builder's.
        let raw = unsafe { sys::lf_iter_reverse(self.raw, base.0) };
        Iter(raw, PhantomData)
    }

    pub fn transform(&self, base: Iter<'_>, op: Op<'_>) -> Iter<'_> {
        // SAFETY: as for `reverse`.
        let raw = unsafe { sys::lf_iter_transform(self.raw, base.0, op.0) };
        Iter(raw, PhantomData)
    }

    pub fn zip(&self, parts: &[Iter<'_>]) -> Iter<'_> {
        let parts: Vec<_> = parts.iter().map(|part| part.0).collect();
        // SAFETY: as for `reverse`.
        let raw = unsafe { sys::lf_iter_zip(self.raw, null(), parts.as_ptr(), parts.len()) };
        Iter(raw, PhantomData)
    }

    pub fn builtin(&self, op: Builtin) -> Op<'_> {
        // SAFETY: the builder is alive.
        let raw = unsafe { sys::lf_op_builtin(self.raw, op as u32) };
        Op(raw, PhantomData)
    }

    /// An op from a C++ callable that gives an `R`, such as `[](float x) { return x * x; }`.
    ///
    /// # Safety
    /// The C++ runs in this process, on several threads at once. It must be free of undefined behaviour for
    /// all items that it is given, and must not write to them.
    pub unsafe fn op<R: Scalar>(&self, callable: &str) -> Result<Op<'_>> {
        let entry = to_c(callable)?;
        let desc = sys::OpDesc {
            size: sys::size_of::<sys::OpDesc>(),
            entry: entry.as_ptr(),
            result: self.scalar::<R>().0,
            ..zeroed()
        };
        Ok(Op(sys::lf_op_create(self.raw, &desc), PhantomData))
    }

    /// Compiles an algorithm. lanefold.h gives the names of each one's members.
    pub fn build(&self, algorithm: &str, members: &[(&str, Member<'_>)]) -> Result<Plan> {
        let algorithm = to_c(algorithm)?;
        let names = members.iter().map(|(name, _)| to_c(name));
        let names = names.collect::<Result<Vec<_>>>()?;
        let named: Vec<_> = std::iter::zip(members, &names)
            .map(|((_, member), name)| member.named(name))
            .collect();

        let mut raw = null_mut();
        let (first, count) = (named.as_ptr(), named.len());
        // SAFETY: the names outlive the call, and the handles are as for `reverse`.
        unsafe { sys::lf_build(self.raw, algorithm.as_ptr(), first, count, &mut raw) }.check()?;
        // SAFETY: the plan is new, and for one of this crate's back ends.
        let plan = unsafe { Plan::own(raw) }?;

        // The library reports a failure once, and afterwards takes its null handle for a member left out.
        match members.iter().find(|(_, member)| member.has_failed()) {
            Some((name, _)) => Err(Error::invalid(format!("making {name:?} had failed"))),
            None => Ok(plan),
        }
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        // SAFETY: no handle is left, and plans do not need their builder.
        unsafe { sys::lf_builder_destroy(self.raw) }
    }
}
