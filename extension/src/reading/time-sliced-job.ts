const SLICE_MS = 8;

/** Runs a job in short tasks, so that the page stays responsive. */
export class TimeSlicedJob {
  isRunning = false;

  constructor(
    private readonly signal: AbortSignal,
    private readonly job: () => Generator<void>,
  ) {}

  /** Does nothing while the job is under way. */
  start(): void {
    if (this.isRunning) return;
    this.isRunning = true;
    void this.run();
  }

  private async run(): Promise<void> {
    try {
      for (const steps = this.job(); ;) {
        await scheduler.postTask(() => undefined);
        if (this.signal.aborted) return;
        for (const end = performance.now() + SLICE_MS; performance.now() < end;) {
          if (steps.next().done) return;
        }
      }
    } finally {
      this.isRunning = false;
    }
  }
}
