package org.apache.nifi.processors.iceberg.rig.bench;

/** Times something several times over, and keeps the best. */
record Rounds(int count) {
    /** @param prepare runs before each round, off the clock */
    double best(Runnable prepare, Runnable job) {
        long best = Long.MAX_VALUE;
        for (int round = 0; round < count; round++) {
            prepare.run();
            long start = System.nanoTime();
            job.run();
            best = Math.min(best, System.nanoTime() - start);
        }
        return best / 1e9;
    }
}
