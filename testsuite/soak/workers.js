// Worker threads come and go, and pass buffers to the first thread, which starts programs meanwhile.
const { Worker, isMainThread, parentPort, workerData } = require("worker_threads");
const { execFileSync } = require("child_process");
const zlib = require("zlib");

async function main() {
  let total = 0;
  for (let round = 0; round < 8; round++) {
    const workers = [1, 2, 3, 4].map((n) => new Promise((resolve, reject) =>
      new Worker(__filename, { workerData: round * 4 + n })
        .on("message", (packed) => (total += zlib.inflateSync(packed).length))
        .on("error", reject).on("exit", resolve)));
    execFileSync("true");
    await Promise.all(workers);
  }
  console.log(total + " bytes");
}

if (isMainThread) main();
else for (let n = 1; n < 100; n++)
  parentPort.postMessage(zlib.deflateSync(JSON.stringify(Array(n * workerData).fill({ n }))));
