// Node's end of direct_line.py.
"use strict";
const fs = require("fs");

const RELAY = 3;
const { readSync, writeSync } = fs;
const seen = { read: false, write: false };
let line = { requests: RELAY, answers: RELAY };
let answerTo = RELAY;

fs.readSync = function (descriptor, ...rest) {
  if (descriptor !== RELAY) {
    return readSync(descriptor, ...rest);
  }
  seen.read = true;
  // An answer goes back the way that its request came, that of `connect` too.
  answerTo = line.answers;
  return readSync(line.requests, ...rest);
};

fs.writeSync = function (descriptor, ...rest) {
  seen.write ||= descriptor === RELAY;
  return writeSync(descriptor === RELAY ? answerTo : descriptor, ...rest);
};

class DirectLine {
  static connect(requests, answers) {
    if (!seen.read || !seen.write) {
      throw new Error("this jsii doesn't talk through fs.readSync and fs.writeSync");
    }
    line = { requests: fs.openSync(requests, "r"), answers: fs.openSync(answers, "w") };
  }
}

module.exports = { DirectLine };
