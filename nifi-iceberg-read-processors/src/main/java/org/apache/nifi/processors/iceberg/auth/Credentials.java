package org.apache.nifi.processors.iceberg.auth;

/** What a request is signed with. Safe for several threads. */
@FunctionalInterface
public interface Credentials<T> {
    T current();

    /** Replaces credentials that a server did not accept. Returns false if there is no way to get others. */
    default boolean renew(T refused) {
        return false;
    }
}
