package org.apache.nifi.processors.iceberg.catalog.hive;

import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import javax.security.sasl.SaslException;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.nifi.processors.iceberg.auth.Credentials;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure.Reaction;
import org.apache.nifi.processors.iceberg.remote.Retries;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TProtocolException;
import org.apache.thrift.transport.TTransportException;
import org.ietf.jgss.GSSException;
import org.jspecify.annotations.Nullable;

/** The servers of one metastore. A call goes to the one that answered last, and then to each of the others. */
final class Metastore implements AutoCloseable {
    private static final Pattern REFUSAL =
            Pattern.compile("(?i)AccessControl|permission|privilege|not authori[sz]ed|not allowed");

    private final MetastoreSettings settings;
    private final Retries retries;
    private final Set<MetastoreConnection> open = ConcurrentHashMap.newKeySet();

    /** Only one is kept, since each holds a thread of the server. */
    private final AtomicReference<@Nullable MetastoreConnection> idle = new AtomicReference<>();

    private volatile int preferred;

    @FunctionalInterface
    interface Call<T> {
        T on(ThriftHiveMetastore.Client client) throws TException;
    }

    Metastore(MetastoreSettings settings, Retries retries) {
        this.settings = settings;
        this.retries = retries;
    }

    <T> T call(Call<T> call) {
        Credentials<Call<T>> signedIn = new Credentials<>() {
            @Override
            public Call<T> current() {
                return call;
            }

            @Override
            public boolean renew(Call<T> refused) {
                Optional.ofNullable(settings.sasl())
                        .ifPresent(sasl -> sasl.login().distrust());
                return settings.sasl() != null;
            }
        };
        return retries.call("The Hive Metastore", signedIn, this::attempt);
    }

    private <T> T attempt(Call<T> call) {
        MetastoreConnection kept = idle.getAndSet(null);
        if (kept != null) {
            try {
                return through(kept, call);
            } catch (IOException | TException closedMeanwhile) {
                // A new connection tells whether anything is wrong.
            }
        }
        List<String> problems = new ArrayList<>();
        Reaction reaction = Reaction.GIVE_UP;
        int first = preferred;
        for (int offset = 0; offset < settings.servers().size(); offset++) {
            retries.checkWanted();
            int index = (first + offset) % settings.servers().size();
            MetastoreConnection connection =
                    new MetastoreConnection(settings, settings.servers().get(index));
            open.add(connection);
            try {
                T answer = through(connection, call);
                preferred = index;
                return answer;
            } catch (IOException | TException failure) {
                problems.add(connection.server() + ": " + explain(failure));
                reaction = Collections.min(List.of(reaction, reactionTo(failure)));
            }
        }
        throw new RemoteFailure(reaction, String.join("; ", problems));
    }

    private <T> T through(MetastoreConnection connection, Call<T> call) throws IOException, TException {
        boolean kept = false;
        try {
            T answer = call.on(connection.client());
            kept = idle.compareAndSet(null, connection);
            return answer;
        } finally {
            if (!kept) {
                open.remove(connection);
                connection.close();
            }
        }
    }

    private static Reaction reactionTo(Exception failure) {
        if (has(failure, CertificateException.class)) {
            return Reaction.GIVE_UP;
        }
        if (has(failure, SaslException.class)
                || String.valueOf(failure.getMessage()).startsWith("Peer indicated failure")) {
            return has(failure, SocketException.class) || has(failure, SocketTimeoutException.class)
                    ? Reaction.RETRY
                    : Reaction.SIGN_IN_AGAIN;
        }
        boolean refused = failure instanceof MetaException
                ? REFUSAL.matcher(String.valueOf(failure.getMessage())).find()
                : failure instanceof TApplicationException unknown
                        && unknown.getType() == TApplicationException.UNKNOWN_METHOD;
        return refused ? Reaction.GIVE_UP : Reaction.RETRY;
    }

    private String explain(Exception failure) {
        Throwable kerberos = ExceptionUtils.throwableOfType(failure, GSSException.class);
        String cause = Objects.toString(
                (kerberos == null ? ExceptionUtils.getRootCause(failure) : kerberos).getMessage(),
                failure.getClass().getSimpleName());
        if (has(failure, CertificateException.class)) {
            return "its certificate is not trusted; check the SSL Context Service: " + cause;
        }
        if (failure instanceof TApplicationException unknown
                && unknown.getType() == TApplicationException.UNKNOWN_METHOD) {
            return cause + ". The metastore must be of Hive 2.3 or later";
        }
        if (settings.sasl() != null && reactionTo(failure) == Reaction.SIGN_IN_AGAIN) {
            return cause + ". Its principal was taken to be " + settings.sasl().principal();
        }
        // A server that expects another protocol hangs up, or waits, without a word.
        return failure instanceof TTransportException
                        || failure instanceof TProtocolException
                        || failure instanceof SSLException
                ? "%s. It was called %s Kerberos and %s TLS; check that it expects that"
                        .formatted(
                                StringUtils.stripEnd(cause, "."),
                                settings.sasl() == null ? "without" : "with",
                                settings.tls() == null ? "without" : "with")
                : cause;
    }

    private static boolean has(Exception failure, Class<? extends Exception> cause) {
        return ExceptionUtils.indexOfType(failure, cause) >= 0;
    }

    @Override
    public void close() {
        open.forEach(MetastoreConnection::close);
    }
}
