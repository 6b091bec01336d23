use crate::error::{from_c, Error, Result};
use crate::{sys, Scalar};
use std::any::type_name;
use std::marker::PhantomData;
use std::mem::{size_of_val, zeroed};
use std::slice;

/// What one call gives a slot. It borrows that memory, so an output cannot be an input too:
///
/// ```compile_fail,E0502
/// let mut items = [3, 1, 4];
/// let _args = [lanefold::Arg::input(&items), lanefold::Arg::output(&mut items)];
/// ```
pub struct Arg<'a> {
    raw: sys::Arg,
    kind: u32,
    scalar: u32,
    scalar_name: &'static str,
    memory: PhantomData<&'a mut [u8]>,
}

impl<'a> Arg<'a> {
    pub fn input<T: Scalar>(items: &'a [T]) -> Self {
        let bytes = size_of_val(items);
        Self::new(sys::SLOT_READ_ONLY_BUFFER, items.as_ptr(), bytes)
    }

    /// A buffer that the call may write, and read.
    pub fn output<T: Scalar>(items: &'a mut [T]) -> Self {
        let bytes = size_of_val(items);
        Self::new(sys::SLOT_BUFFER, items.as_mut_ptr(), bytes)
    }

    /// A buffer of one item.
    pub fn result<T: Scalar>(item: &'a mut T) -> Self {
        Self::output(slice::from_mut(item))
    }

    pub fn value<T: Scalar>(value: &'a T) -> Self {
        Self::new(sys::SLOT_VALUE, value, size_of_val(value))
    }

    fn new<T: Scalar>(kind: u32, data: *const T, bytes: usize) -> Self {
        let data = data.cast();
        Self {
            raw: sys::Arg { data, bytes },
            kind,
            scalar: T::CODE,
            scalar_name: type_name::<T>(),
            memory: PhantomData,
        }
    }
}

/// What a plan takes in one slot. A call's args have no types in C, so the library cannot check this itself.
#[derive(Debug)]
struct Expected {
    member: String,
    kind: u32,
    scalar: u32,
    scalar_name: String,
}

impl Expected {
    fn check(&self, slot: usize, arg: &Arg<'_>) -> Result<()> {
        let is_only_read = self.kind == sys::SLOT_READ_ONLY_BUFFER && arg.kind == sys::SLOT_BUFFER;
        if (arg.kind == self.kind || is_only_read) && arg.scalar == self.scalar {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "arg {slot}, for {:?}, must be {} {}, but is {} {}",
            self.member,
            words_for(self.kind),
            self.scalar_name,
            words_for(arg.kind),
            arg.scalar_name
        )))
    }
}

fn words_for(kind: u32) -> &'static str {
    match kind {
        sys::SLOT_VALUE => "a value of type",
        sys::SLOT_BUFFER => "an output of",
        _ => "an input of",
    }
}

/// Compiled work, which any number of threads may run at once.
#[derive(Debug)]
pub struct Plan {
    raw: *mut sys::Plan,
    slots: Vec<Option<Expected>>, // None where the plan does not use the slot.
}

// SAFETY: a plan belongs to no thread.
unsafe impl Send for Plan {}
// SAFETY: a plan never changes.
unsafe impl Sync for Plan {}

impl Plan {
    /// # Safety
    /// `raw` has no other owner, and is a plan for the host or the simulator.
    pub(crate) unsafe fn own(raw: *mut sys::Plan) -> Result<Self> {
        let slots = Vec::new();
        let mut plan = Self { raw, slots };
        let mut count = 0;
        sys::lf_plan_slot_count(raw, &mut count).check()?;
        let slots = (0..count).map(|slot| plan.expected_in(slot as u32));
        plan.slots = slots.collect::<Result<_>>()?;
        Ok(plan)
    }

    fn expected_in(&self, slot: u32) -> Result<Option<Expected>> {
        // SAFETY: the plan is alive, and a slot that it uses has a name and a type.
        unsafe {
            let mut info: sys::SlotInfo = zeroed();
            info.size = sys::size_of::<sys::SlotInfo>();
            sys::lf_plan_slot(self.raw, slot, &mut info).check()?;
            if info.kind == 0 {
                return Ok(None);
            }
            let mut item: sys::TypeInfo = zeroed();
            item.size = sys::size_of::<sys::TypeInfo>();
            sys::lf_type_query(info.item, &mut item).check()?;
            Ok(Some(Expected {
                member: from_c(info.name),
                kind: info.kind,
                scalar: item.scalar,
                scalar_name: from_c(item.name),
            }))
        }
    }

    /// Runs on `count` items. The args are in the order in which the builder made their slots, and are borrowed
    /// mutably because outputs are written through them.
    pub fn compute(&self, count: usize, args: &mut [Arg<'_>]) -> Result<()> {
        let count = i64::try_from(count)
            .map_err(|_| Error::invalid(format!("the count {count} is too large")))?;
        for (slot, (expected, arg)) in self.slots.iter().zip(args.iter()).enumerate() {
            if let Some(expected) = expected {
                expected.check(slot, arg)?;
            }
        }
        let args: Vec<_> = args.iter().map(|arg| arg.raw).collect();
        let call = sys::Call {
            size: sys::size_of::<sys::Call>(),
            count,
            args: args.as_ptr(),
            arg_count: args.len(),
            // SAFETY: zero is every member's default.
            ..unsafe { zeroed() }
        };
        // SAFETY: each arg has the slot's type, and is an exclusive borrow if it is written. The library checks
        // their number and lengths, and has finished with them when it returns.
        unsafe { sys::lf_plan_compute(self.raw, &call) }.check()
    }
}

impl Drop for Plan {
    fn drop(&mut self) {
        // SAFETY: this is the plan's only owner.
        unsafe { sys::lf_plan_destroy(self.raw) }
    }
}
