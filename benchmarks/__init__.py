"""Side-by-side measurements of eksmith's speed and memory; see docs/benchmarks.md."""
