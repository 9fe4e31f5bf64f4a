"""What every compiled kernel stands on: a caching decorator and SIMD vectors."""
