package org.apache.nifi.processors.iceberg.rig.bench;

import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;

/** Times something several times over, and keeps the best. */
record Rounds(int count) {
    /** @param prepare runs before each round, off the clock */
    double best(Runnable prepare, Runnable job) {
        double[] seconds = new double[count];
        for (int round = 0; round < count; round++) {
            prepare.run();
            long start = System.nanoTime();
            job.run();
            seconds[round] = (System.nanoTime() - start) / 1e9;
        }
        System.out.println(Arrays.stream(seconds)
                .mapToObj(each -> String.format(Locale.ROOT, "%.2f", each))
                .collect(Collectors.joining(" ", "  rounds: ", "")));
        return Arrays.stream(seconds).min().orElseThrow();
    }
}
