// The engine, off the main thread.

const WORKER_URL = URL.createObjectURL(
  new Blob([document.getElementById("worker").textContent], { type: "text/javascript" }),
);

// Runs one task at a time, and of those that wait only the newest. A task is `async ask => ...`.
class Engine {
  #worker = new Worker(WORKER_URL);
  #patience;
  #waiting = null;
  #isBusy = false;
  #timer = null;

  // A task that is out of date may go on for `patience` milliseconds, which saves starting a worker again.
  constructor(patience) {
    this.#patience = patience;
  }

  run(task) {
    this.#waiting = task;
    if (this.#isBusy) this.#timer ??= setTimeout(() => this.#abandon(), this.#patience);
    else this.#next();
  }

  async #next() {
    const task = this.#waiting;
    clearTimeout(this.#timer);
    this.#timer = this.#waiting = null;
    this.#isBusy = task !== null;
    if (!task) return;
    try {
      await task((request) => this.#ask(request));
    } finally {
      this.#next();
    }
  }

  #ask(request) {
    return new Promise((resolve) => {
      this.#worker.onmessage = ({ data }) => {
        if (data.crashed) this.#restart();
        resolve(data);
      };
      this.#worker.onerror = (event) => resolve({ error: `the engine did not start: ${event.message}` });
      this.#worker.postMessage({ options: {}, files: {}, formats: ["json"], ...request });
    });
  }

  #restart() {
    this.#worker.onmessage = null;
    this.#worker.terminate();
    this.#worker = new Worker(WORKER_URL);
  }

  // The old task never gets its reply, so it never goes on.
  #abandon() {
    this.#restart();
    this.#next();
  }
}
