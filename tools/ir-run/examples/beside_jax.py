#!/usr/bin/env python3
"""Times four models and a gradient under ir-run and under `jax.jit`, on one core, and checks that they agree.

    cargo build --release --workspace --bins --examples && tools/ir-run/examples/beside_jax.py target/release
"""
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
import jax
import jax.numpy as jnp
import numpy as np


def perceptron(x, first, second):
    return jax.nn.softmax(jax.nn.relu(x @ first) @ second)


def convolutional(x, first, second):
    def layer(image, kernel):
        return jax.nn.relu(jax.lax.conv_general_dilated(image, kernel, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")))

    return layer(layer(x, first), second).mean((1, 2))


def transformer(x, query, key, value, wide, narrow):
    def heads(weights):
        return (x @ weights).reshape(64, 4, 32)

    shares = jax.nn.softmax(jnp.einsum("qhd,khd->hqk", heads(query), heads(key)) / 32**0.5)
    y = jax.nn.standardize(x + jnp.einsum("hqk,khd->qhd", shares, heads(value)).reshape(64, 128))
    return y + jax.nn.gelu(y @ wide) @ narrow


def recurrent(xs, inner, outer):
    return jax.lax.scan(lambda state, x: (jnp.tanh(state @ inner + x @ outer), None), jnp.zeros((8, 64)), xs)[0]


TRANSFORMER_SHAPES = [(64, 128), (128, 128), (128, 128), (128, 128), (128, 512), (512, 128)]
MODELS = {
    "Perceptron": (perceptron, [(32, 784), (784, 256), (256, 10)]),
    "Convolutional": (convolutional, [(4, 28, 28, 3), (3, 3, 3, 16), (3, 3, 16, 32)]),
    "Transformer layer": (transformer, TRANSFORMER_SHAPES),
    "Its gradient": (jax.grad(lambda *inputs: (transformer(*inputs) ** 2).mean(), argnums=1), TRANSFORMER_SHAPES),
    "Recurrent": (recurrent, [(100, 8, 32), (64, 64), (32, 64)]),
}


def seconds(work):
    start = time.perf_counter()
    work().block_until_ready()
    return time.perf_counter() - start


programs = Path(sys.argv[1])
random = np.random.default_rng(0)
jax.jit(jnp.negative)(1.0)  # The start of JAX's backend is not counted.
print("| Model | First result: ir-run | JAX | One call: ir-run | JAX |\n|---|---|---|---|---|")
for name, (model, shapes) in MODELS.items():
    inputs = [(0.1 * random.standard_normal(shape)).astype(np.float32) for shape in shapes]
    on_device = [jnp.asarray(array) for array in inputs]
    lowered = jax.jit(model).lower(*inputs)
    first = seconds(lambda: lowered.compile()(*on_device))
    compiled = lowered.compile()
    later = min(seconds(lambda: compiled(*on_device)) for _ in range(30))
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "model.mlir"), Path(folder, "result.npy")
        source.write_text(lowered.as_text())
        files = [Path(folder, f"{number}.npy") for number in range(len(inputs))]
        for file, array in zip(files, inputs):
            np.save(file, array)
        subprocess.run([programs / "ir-run", source, *(f"--input={file}" for file in files), "--output", result], check=True)
        np.testing.assert_allclose(np.load(result), compiled(*on_device), rtol=1e-3, atol=1e-5)
        ours = [float(word) for word in subprocess.check_output([programs / "examples/timed", source, *files]).split()]
    print(f"| {name} | {ours[0] * 1e3:.0f} ms | {first * 1e3:.0f} ms | {ours[1] * 1e3:.2f} ms | {later * 1e3:.2f} ms |")
