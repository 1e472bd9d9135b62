// What system.c asks of node.
mergeInto(LibraryManager.library, {
  node_run_again__deps: ["$FS", "$ENV"],
  node_run_again: function (variable, number, errors, seconds) {
    var child = require("child_process").spawnSync(
      process.execPath,
      process.execArgv.concat(process.argv.slice(1)),
      {
        env: Object.assign({ [UTF8ToString(variable)]: number }, process.env),
        stdio: ["inherit", "inherit", "pipe"],
        maxBuffer: Infinity,
        timeout: seconds * 1000,
      }
    );
    FS.write(FS.getStream(errors), child.stderr, 0, child.stderr.length);
    return child.signal ? -require("os").constants.signals[child.signal] : child.status;
  },
});
