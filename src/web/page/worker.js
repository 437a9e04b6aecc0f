// Runs after the engine's own script, in a worker: one reply for each request.
const started = startEngine();
const DROPPED = "/dropped";

// A dropped file is mounted, not copied, so the engine reads only the bytes that it asks for.
function withFile(engine, file, work) {
  if (!file) return work();
  engine.FS.mkdirTree(DROPPED);
  engine.FS.mount(engine.FS.filesystems.WORKERFS, { files: [file] }, DROPPED);
  engine.FS.chdir(DROPPED);
  try {
    return work();
  } finally {
    engine.FS.chdir("/");
    engine.FS.unmount(DROPPED);
  }
}

onmessage = async ({ data: { file, ...request } }) => {
  try {
    const engine = await started;
    const text = engine.stringToNewUTF8(JSON.stringify(request));
    const reply = withFile(engine, file, () => engine.UTF8ToString(engine._vramplan_call(text)));
    engine._free(text);
    postMessage(JSON.parse(reply));
  } catch (error) {
    postMessage({ error: `the engine stopped: ${error.message ?? error}`, crashed: true });
  }
};
