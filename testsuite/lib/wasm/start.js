// Gives a test program what a process would have: the environment, and an abort that is a signal.
// A program that never reads its environment has no ENV.
Module.preRun = [() => typeof ENV == "object" && Object.assign(ENV, process.env, { TMPDIR: "/tmp" })];
Module.onAbort = () => process.kill(process.pid, "SIGABRT");
