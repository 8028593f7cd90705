// Runs inside jsii's Node process; lazy.py puts it there.
"use strict";
const fs = require("fs");
const Module = require("module");
const path = require("path");
const v8 = require("v8");
const threads = require("worker_threads");

const resolveFilename = Module._resolveFilename;

// Only jsii's own look-up passes `paths`. A JavaScript library that requires a binding keeps the full
// index, since it may list the exports, and the lazy index hides them from a listing.
Module._resolveFilename = function (request, parent, isMain, options) {
  const resolved = resolveFilename.apply(this, arguments);
  if (!options?.paths || !/^@cdktf\/provider-[^/]+$/.test(request)) {
    return resolved;
  }
  const lazyIndex = path.join(path.dirname(resolved), "lazy-index.js");
  return fs.existsSync(lazyIndex) ? lazyIndex : resolved;
};

// jsii parses a binding's whole description (over a gigabyte of memory for AWS) until a worker thread has
// indexed it in the package cache. A lazy synth ends before the worker does, so the index would never
// appear. Waiting for it costs the first synth a few seconds and spares every later one.
const INDEX_TIMEOUT_MS = 60_000;
const RUN_THEN_SIGNAL = `
  const { script, finished } = require("worker_threads").workerData;
  try { require(script); } finally { Atomics.store(finished, 0, 1); Atomics.notify(finished, 0); }
`;

threads.Worker = class extends threads.Worker {
  constructor(script, options) {
    if (!String(script).endsWith("runtime-index-worker.js")) {
      super(script, options);
      return;
    }
    const finished = new Int32Array(new SharedArrayBuffer(4));
    super(RUN_THEN_SIGNAL, { ...options, eval: true, workerData: { ...options?.workerData, script, finished } });
    Atomics.wait(finished, 0, 0, INDEX_TIMEOUT_MS);
  }
};

// jsii keeps that index's type definitions in memory (50 MB) only to slice out the few it needs. Serve
// those slices from the file, and any other use from the real buffer.
const readFileSync = fs.readFileSync;

fs.readFileSync = function (file, options) {
  if (options !== undefined || typeof file !== "string" || !file.endsWith(".jsii.runtime-defs.v1.jsonl")) {
    return readFileSync.apply(this, arguments);
  }
  const descriptor = fs.openSync(file, "r");
  const size = fs.fstatSync(descriptor).size;
  const toString = (encoding, start = 0, end = size) => {
    const slice = Buffer.alloc(end - start);
    return slice.toString(encoding, 0, fs.readSync(descriptor, slice, 0, slice.length, start));
  };
  let whole;
  const get = (_, key) => {
    if (key === "toString") {
      return toString;
    }
    whole ??= readFileSync(file);
    return typeof whole[key] === "function" ? whole[key].bind(whole) : whole[key];
  };
  return new Proxy({}, { get });
};

// A synth makes mostly short-lived garbage. V8 would grow its young generation by 25 MB, for no gain in speed.
v8.setFlagsFromString("--semi-space-growth-factor=1");

// CDKTF records a stack for every token, to show if it fails to resolve. Its frames are all jsii's own.
for (const [file, loaded] of Object.entries(require.cache)) {
  if (file.endsWith(path.join("cdktf", "lib", "tokens", "private", "stack-trace.js"))) {
    loaded.exports.captureStackTrace = () => [];
  }
}
