//! Finds the smallest value and its first index, by reducing (value, index) pairs. Pairs compare
//! lexicographically, so the built-in minimum breaks ties by index.

mod lanefold;

use lanefold::*;
use std::mem::{size_of, zeroed};
use std::ptr::{null, null_mut};

// Slots: positions in a call's args.
const VALUES: u32 = 0;
const FIRST_INDEX: u32 = 1;
const BEST_VALUE: u32 = 2;
const BEST_INDEX: u32 = 3;

struct ArgMin {
    plan: *mut Plan,
}

impl ArgMin {
    fn compile() -> Result<Self, String> {
        let mut builder = null_mut();
        let mut plan = null_mut();
        // SAFETY: zero is every member's default, and the builder outlives all that is made from it.
        unsafe {
            let target = Target {
                size: size_of::<Target>() as u32,
                backend: LF_BACKEND_HOST,
                ..zeroed()
            };
            lf_builder_create(&target, &mut builder).check()?;

            let value = lf_type_scalar(builder, LF_F32);
            let index = lf_type_scalar(builder, LF_I64);
            let candidates = [
                lf_iter_buffer(builder, value, VALUES),
                lf_iter_counting(builder, index, FIRST_INDEX),
            ];
            let best = [
                lf_iter_buffer(builder, value, BEST_VALUE),
                lf_iter_buffer(builder, index, BEST_INDEX),
            ];
            let reduce = ReduceDesc {
                size: size_of::<ReduceDesc>() as u32,
                input: lf_iter_zip(builder, null(), candidates.as_ptr(), candidates.len()),
                output: lf_iter_zip(builder, null(), best.as_ptr(), best.len()),
                op: lf_op_builtin(builder, LF_MINIMUM),
                ..zeroed()
            };
            let built = lf_reduce_build(builder, &reduce, &mut plan).check();
            lf_builder_destroy(builder);
            built.map(|()| Self { plan })
        }
    }

    fn find(&self, values: &[f32]) -> Result<(f32, i64), String> {
        let mut best_value = 0_f32;
        let mut best_index = 0_i64;
        let args = [
            Arg::reading(values),
            Arg::reading(&0_i64),
            Arg::writing(&mut best_value),
            Arg::writing(&mut best_index),
        ];
        // SAFETY: the host back end has finished with the args when it returns.
        unsafe {
            let call = Call {
                size: size_of::<Call>() as u32,
                count: values.len() as i64,
                args: args.as_ptr(),
                arg_count: args.len(),
                ..zeroed()
            };
            lf_plan_compute(self.plan, &call).check()?;
        }
        Ok((best_value, best_index))
    }
}

impl Drop for ArgMin {
    fn drop(&mut self) {
        // SAFETY: this is the plan's only owner.
        unsafe { lf_plan_destroy(self.plan) }
    }
}

fn main() -> Result<(), String> {
    // Rounding makes the lowest value recur in every trough of the wave.
    let wave = |step: i32| (100.0 * (step as f32 / 5000.0).sin()).round();
    let values: Vec<f32> = (0..1_000_000).map(wave).collect();

    let (value, index) = ArgMin::compile()?.find(&values)?;

    let lowest = values.iter().copied().fold(f32::INFINITY, f32::min);
    let first = values.iter().position(|&item| item == lowest);
    assert_eq!((value, Some(index as usize)), (lowest, first));
    println!("The lowest value, {value}, first occurs at index {index}.");
    Ok(())
}
