package org.apache.nifi.processors.iceberg.rig.bench;

/**
 * One row of the report: the best time of a job beside the best time of what it is measured against.
 *
 * @param target the largest ratio of the two that meets the aim
 */
record Result(String job, double seconds, String reference, double referenceSeconds, double target, String note) {
    Result(String job, double seconds, String reference, double referenceSeconds, double target) {
        this(job, seconds, reference, referenceSeconds, target, "");
    }

    double ratio() {
        return seconds / referenceSeconds;
    }

    boolean meetsTarget() {
        return ratio() <= target;
    }
}
