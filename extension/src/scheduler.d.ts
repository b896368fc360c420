// The published types hang it on `window`, which a worker lacks.
declare const scheduler: Scheduler;
