"""The CPU renderer: SIMD kernels on plain threads. docs/architecture.md walks through a draw."""
