package org.apache.nifi.processors.iceberg.sql.expression;

import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Function;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.jspecify.annotations.Nullable;

/** Keeps work done on the dictionaries of the column chunks that are being read now, and on no others. */
final class DictionaryCache<T> {
    private static final int MOST_ENTRIES = 32;

    private record Entry<T>(WeakReference<BytesVector> dictionary, T work) {}

    private final Deque<Entry<T>> entries = new ArrayDeque<>();

    T get(BytesVector dictionary, Function<BytesVector, T> work) {
        T done = find(dictionary);
        if (done == null) {
            done = work.apply(dictionary);
            add(new Entry<>(new WeakReference<>(dictionary), done));
        }
        return done;
    }

    private synchronized @Nullable T find(BytesVector dictionary) {
        for (Entry<T> entry : entries) {
            if (entry.dictionary.refersTo(dictionary)) {
                return entry.work;
            }
        }
        return null;
    }

    private synchronized void add(Entry<T> entry) {
        entries.removeIf(old -> old.dictionary.refersTo(null));
        if (entries.size() == MOST_ENTRIES) {
            entries.removeLast();
        }
        entries.addFirst(entry);
    }
}
