/// A number that Rust and the library lay out alike.
pub trait Scalar: Copy + sealed::Coded {}

mod sealed {
    pub trait Coded {
        /// Its enumerator in lanefold.h.
        const CODE: u32;
    }
}

macro_rules! scalars {
    ($($name:ty = $code:literal),*) => {$(
        impl Scalar for $name {}
        impl sealed::Coded for $name {
            const CODE: u32 = $code;
        }
    )*};
}
scalars!(bool = 1, i8 = 2, i16 = 3, i32 = 4, i64 = 5);
scalars!(u8 = 6, u16 = 7, u32 = 8, u64 = 9, f32 = 12, f64 = 13);
