//! LANEFOLD_LIBRARY_DIR names the folder of liblanefold.so, if the linker does not search it anyway.

fn main() {
    println!("cargo:rerun-if-env-changed=LANEFOLD_LIBRARY_DIR");
    if let Ok(folder) = std::env::var("LANEFOLD_LIBRARY_DIR") {
        println!("cargo:rustc-link-search=native={folder}");
        println!("cargo:rustc-link-arg=-Wl,-rpath,{folder}");
    }
}
