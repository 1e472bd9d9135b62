// Gives a test program what a process would have: the environment, and an abort that is a signal.
Module.preRun = [() => Object.assign(ENV, process.env, { TMPDIR: "/tmp" })];
Module.onAbort = () => process.kill(process.pid, "SIGABRT");
