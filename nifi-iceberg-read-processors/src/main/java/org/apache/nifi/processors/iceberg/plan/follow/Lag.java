package org.apache.nifi.processors.iceberg.plan.follow;

/**
 * How far a reader is behind its branch.
 *
 * @param seconds since the oldest commit that is not delivered
 */
public record Lag(long commits, long seconds) {
    public static final Lag NONE = new Lag(0, 0);

    @Override
    public String toString() {
        return commits + (commits == 1 ? " commit, " : " commits, ") + seconds + " s behind";
    }
}
