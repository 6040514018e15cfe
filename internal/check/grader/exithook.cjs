// Node loads this file before a grader. Code under test that exits with status 0
// while it is loaded would end the grader before its first assertion, and pass.
// This file turns such an exit into a failure.
'use strict'
const fs = require('fs')
const path = require('path')
const { fileURLToPath } = require('url')

const testName = /(^|[/_.-])((run)?tests?|specs?|checks?|checker|verify|grade|grader)[/_.-]|[a-z]Tests?\./

// Returns the path in the workspace of a file of the agent's work, or '' for any other file.
function workFile(work, file) {
  try {
    const real = require.resolve(file.startsWith('file:') ? fileURLToPath(file) : path.resolve(file))
    const name = path.relative(work, real)
    return name.startsWith('../') || name.includes('node_modules/') || testName.test(name) ? '' : name
  } catch {
    return '' // the script has no file, as with node -e
  }
}

// Returns the files whose top-level code is on the stack, innermost first. To V8,
// that code is a function with no name that starts where the file does.
function filesBeingLoaded() {
  const { prepareStackTrace, stackTraceLimit } = Error
  Object.assign(Error, { prepareStackTrace: (_, frames) => frames, stackTraceLimit: Infinity })
  const frames = new Error().stack
  Object.assign(Error, { prepareStackTrace, stackTraceLimit })
  const isTopLevel = (f) => !f.getFunctionName() && f.getEnclosingLineNumber() === 1 && f.getEnclosingColumnNumber() === 1
  return frames.filter(isTopLevel).map((f) => f.getFileName())
}

function guard() {
  const work = fs.realpathSync(process.env.WORK)
  // The agent's own program, when a grader starts it, may exit as it likes.
  if (workFile(work, process.argv[1])) return
  // process.exit calls its listeners at once, so its caller is still on the stack.
  process.on('exit', (status) => {
    // A launcher such as ts-node puts the program in argv only after it has started.
    if (Number(status) || workFile(work, process.argv[1])) return
    let name
    try {
      name = filesBeingLoaded().map((file) => workFile(work, file)).find(Boolean)
    } catch {
      return // this runtime does not show its stack
    }
    if (name) {
      process.exitCode = 1
      fs.writeSync(2, name + ' ends the process before the tests have run\n')
    }
  })
}

if (fs.existsSync(process.env.WORK || '') && require('worker_threads').isMainThread) guard()
