use lanefold::{Arg, Backend, Builder, Builtin, ErrorKind, Member, Plan, Result};
use std::fmt::Debug;

fn host() -> Builder {
    Builder::new(Backend::Host).unwrap()
}

fn fold(algorithm: &str, builder: &Builder, op: Builtin) -> Result<Plan> {
    let members = [
        ("in", builder.buffer::<i32>().into()),
        ("out", builder.buffer::<i32>().into()),
        ("op", builder.builtin(op).into()),
    ];
    builder.build(algorithm, &members)
}

fn running_sum() -> Plan {
    fold("scan", &host(), Builtin::Plus).unwrap()
}

#[track_caller]
fn assert_fails<T: Debug>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind, kind, "{error}");
    assert!(error.message.contains(words), "{error}");
}

#[test]
fn each_builtin_fold_is_the_one_that_it_names() -> Result<()> {
    use Builtin::{Maximum, Minimum, Multiplies, Plus};
    for (op, expected) in [(Plus, 9), (Multiplies, 24), (Minimum, 2), (Maximum, 4)] {
        let mut result = 0;
        let mut args = [Arg::input(&[3, 2, 4]), Arg::result(&mut result)];
        fold("reduce", &host(), op)?.compute(3, &mut args)?;
        assert_eq!(result, expected);
    }
    Ok(())
}

#[test]
fn each_comparison_is_the_one_that_it_names() -> Result<()> {
    for (op, index) in [
        (Builtin::Less, 0),
        (Builtin::EqualTo, 1),
        (Builtin::Greater, 2),
    ] {
        let builder = host();
        let members = [
            ("in", builder.counting::<i32>().into()),
            ("in", builder.constant::<i32>().into()),
            ("out", builder.buffer::<bool>().into()),
            ("op", builder.builtin(op).into()),
        ];
        let mut holds = [false; 3];
        let mut args = [Arg::value(&0), Arg::value(&1), Arg::output(&mut holds)];
        builder
            .build("transform", &members)?
            .compute(3, &mut args)?;
        assert_eq!(holds, [0, 1, 2].map(|place| place == index));
    }
    Ok(())
}

#[test]
fn each_scalar_is_the_type_that_it_names() -> Result<()> {
    let builder = host();
    let parts = [
        builder.constant::<i8>(),
        builder.constant::<i16>(),
        builder.constant::<i64>(),
        builder.constant::<u8>(),
        builder.constant::<u16>(),
        builder.constant::<u32>(),
        builder.constant::<u64>(),
        builder.constant::<f32>(),
        builder.constant::<f64>(),
    ];
    let callable = "[](auto z) {
        return z.value_0 == -1 && z.value_1 == -2 && z.value_2 < 0 && z.value_3 == 255 &&
               z.value_4 == 65535 && z.value_5 > 0 && z.value_6 > 0 && z.value_7 == 0.5 && z.value_8 == 0.25;
    }";
    let members = [
        ("in", builder.zip(&parts).into()),
        ("out", builder.buffer::<bool>().into()),
        // SAFETY: it only compares numbers.
        ("op", unsafe { builder.op::<bool>(callable) }?.into()),
    ];
    let mut all_agree = false;
    let mut args = [
        Arg::value(&-1_i8),
        Arg::value(&-2_i16),
        Arg::value(&-3_i64),
        Arg::value(&u8::MAX),
        Arg::value(&u16::MAX),
        Arg::value(&u32::MAX),
        Arg::value(&u64::MAX),
        Arg::value(&0.5_f32),
        Arg::value(&0.25_f64),
        Arg::result(&mut all_agree),
    ];
    builder
        .build("transform", &members)?
        .compute(1, &mut args)?;
    assert!(all_agree);
    Ok(())
}

#[test]
fn a_flag_an_init_and_a_type_reach_the_simulator() -> Result<()> {
    let builder = Builder::new(Backend::Simulator)?;
    let items = builder.reverse(builder.buffer::<f32>());
    let members = [
        ("in", items.into()),
        ("out", items.into()),
        ("init", builder.constant::<f32>().into()),
        ("op", builder.builtin(Builtin::Plus).into()),
        ("accumulator", builder.scalar::<f64>().into()),
        ("exclusive", Member::Flag),
    ];
    // A sum in f32 would lose the init.
    let mut values = [0.0_f32, -1e9, 1e9];
    let mut args = [Arg::output(&mut values), Arg::value(&1_f32)];
    builder.build("scan", &members)?.compute(3, &mut args)?;
    assert_eq!(values, [1.0, 1e9, 1.0]);
    Ok(())
}

#[test]
fn a_slot_and_an_op_from_source_serve_a_top_k() -> Result<()> {
    let builder = host();
    // SAFETY: it only multiplies floats.
    let square = unsafe { builder.op::<f32>("[](float x) { return x * x; }") }?;
    let squares = builder.transform(builder.buffer::<f32>(), square);
    let members = [
        ("in", squares.into()),
        ("k", builder.slot().into()),
        ("out", builder.buffer::<f32>().into()),
        ("out_indices", builder.buffer::<i64>().into()),
    ];
    let (mut best, mut indices) = ([0_f32; 2], [0_i64; 2]);
    let mut args = [
        Arg::input(&[2_f32, -5.0, 1.0, 3.0]),
        Arg::value(&2_i64),
        Arg::output(&mut best),
        Arg::output(&mut indices),
    ];
    builder.build("top_k", &members)?.compute(4, &mut args)?;
    assert_eq!((best, indices), ([25.0, 9.0], [1, 3]));
    Ok(())
}

#[test]
fn threads_share_a_plan_that_has_outlived_its_builder() {
    let plan = &running_sum();
    std::thread::scope(|scope| {
        for step in 1..=4 {
            scope.spawn(move || {
                let (items, mut sums) = (vec![step; 100_000], vec![0; 100_000]);
                let mut args = [Arg::input(&items), Arg::output(&mut sums)];
                plan.compute(items.len(), &mut args).unwrap();
                assert!(sums.into_iter().eq((1..=100_000).map(|count| count * step)));
            });
        }
    });
}

#[test]
fn empty_slices_are_no_mistake() -> Result<()> {
    running_sum().compute(
        0,
        &mut [Arg::input::<i32>(&[]), Arg::output::<i32>(&mut [])],
    )
}

#[test]
fn wrong_args_are_refused_before_anything_is_written() {
    let plan = running_sum();
    let (items, mut sums) = ([3, 1, 4], [0; 3]);
    let refused = |count, args: &mut [Arg<'_>], words| {
        assert_fails(plan.compute(count, args), ErrorKind::Invalid, words);
    };
    refused(
        3,
        &mut [Arg::input(&items), Arg::input(&sums)],
        "must be an output",
    );
    refused(
        3,
        &mut [Arg::input(&[1_f32; 3]), Arg::output(&mut sums)],
        "input of f32",
    );
    refused(
        1,
        &mut [Arg::value(&1), Arg::output(&mut sums)],
        "is a value",
    );
    refused(3, &mut [Arg::input(&items)], "arg");
    refused(
        3,
        &mut [Arg::input(&items), Arg::output(&mut sums[..2])],
        "output",
    );
    refused(
        usize::MAX,
        &mut [Arg::input(&items), Arg::output(&mut sums)],
        "too large",
    );
    assert_eq!(sums, [0; 3]);
}

#[test]
fn an_input_that_a_sort_may_spoil_must_be_writable() -> Result<()> {
    let builder = host();
    let members = [
        ("in", builder.buffer::<i32>().into()),
        ("out", builder.buffer::<i32>().into()),
        ("overwrite_input", Member::Flag),
    ];
    let sort = builder.build("sort", &members)?;
    let (mut items, mut sorted) = ([3, 1, 2], [0; 3]);
    let shared = sort.compute(3, &mut [Arg::input(&items), Arg::output(&mut sorted)]);
    assert_fails(shared, ErrorKind::Invalid, "must be an output");
    sort.compute(3, &mut [Arg::output(&mut items), Arg::output(&mut sorted)])?;
    assert_eq!(sorted, [1, 2, 3]);
    Ok(())
}

#[test]
fn wrong_descriptions_are_refused() -> Result<()> {
    let (builder, other) = (host(), host());
    let unknown = fold("scam", &builder, Builtin::Plus);
    assert_fails(unknown, ErrorKind::Unsupported, "scam");
    assert_fails(builder.build("scan\0", &[]), ErrorKind::Invalid, "NUL");

    let items = builder.buffer::<i32>().into();
    let transform_by =
        |op| builder.build("transform", &[("in", items), ("out", items), ("op", op)]);
    let foreign = other.builtin(Builtin::Plus).into();
    assert_fails(transform_by(foreign), ErrorKind::Invalid, "builder");
    // SAFETY: it never runs.
    let misspelt = unsafe { builder.op::<i32>("[](int x) { return typo; }") }?;
    assert_fails(
        transform_by(misspelt.into()),
        ErrorKind::CompileFailed,
        "typo",
    );
    Ok(())
}

#[test]
fn a_member_that_failed_is_never_left_out() {
    let builder = host();
    let members = [
        ("in", builder.buffer::<i32>().into()),
        ("out", builder.buffer::<i32>().into()),
        ("op", builder.builtin(Builtin::Plus).into()),
        ("init", builder.reverse(builder.constant::<i32>()).into()),
    ];
    assert_fails(
        builder.build("scan", &members),
        ErrorKind::Invalid,
        "revers",
    );
    assert_fails(
        builder.build("scan", &members),
        ErrorKind::Invalid,
        "\"init\"",
    );
}
