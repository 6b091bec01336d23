//! Finds the smallest value and its first index, by reducing (value, index) pairs. Pairs compare
//! lexicographically, so the built-in minimum breaks ties by index.

#![forbid(unsafe_code)]

use lanefold::{Arg, Backend, Builder, Builtin, Plan, Result};

fn compile() -> Result<Plan> {
    let builder = Builder::new(Backend::Host)?;
    let candidates = builder.zip(&[builder.buffer::<f32>(), builder.counting::<i64>()]);
    let best = builder.zip(&[builder.buffer::<f32>(), builder.buffer::<i64>()]);
    let members = [
        ("in", candidates.into()),
        ("out", best.into()),
        ("op", builder.builtin(Builtin::Minimum).into()),
    ];
    builder.build("reduce", &members)
}

fn arg_min(plan: &Plan, values: &[f32]) -> Result<(f32, i64)> {
    let (mut value, mut index) = (0_f32, 0_i64);
    let mut args = [
        Arg::input(values),
        Arg::value(&0_i64),
        Arg::result(&mut value),
        Arg::result(&mut index),
    ];
    plan.compute(values.len(), &mut args)?;
    Ok((value, index))
}

fn main() -> Result<()> {
    // Rounding makes the lowest value recur in every trough of the wave.
    let wave = |step: i32| (100.0 * (step as f32 / 5000.0).sin()).round();
    let values: Vec<f32> = (0..1_000_000).map(wave).collect();

    let (value, index) = arg_min(&compile()?, &values)?;

    let lowest = values.iter().copied().fold(f32::INFINITY, f32::min);
    let first = values.iter().position(|&item| item == lowest);
    assert_eq!((value, Some(index as usize)), (lowest, first));
    println!("The lowest value, {value}, first occurs at index {index}.");
    Ok(())
}
