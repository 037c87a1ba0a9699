package org.apache.nifi.processors.iceberg.remote.identity;

import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.security.PrivilegedAction;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KerberosTicket;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.nifi.kerberos.KerberosUserService;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.security.krb.KerberosUser;

/**
 * One principal's tickets, in a subject that stays the same while they are replaced. Hadoop's clients keep the subject that
 * they were made with, and NiFi's own renewal empties it for a moment, under the feet of other threads. Safe for several
 * threads.
 */
public final class KerberosLogin {
    private static final int RENEWED_AT_PERCENT = 70;
    private static final Duration BETWEEN_FAILED_RENEWALS = Duration.ofSeconds(10);

    private final KerberosUserService service;
    private final Subject subject = new Subject();
    private volatile Instant renewAt = Instant.MIN;
    private Instant expiry = Instant.MIN;

    public KerberosLogin(KerberosUserService service) {
        this.service = service;
    }

    /** It holds a ticket that is valid now. */
    public Subject subject() {
        if (Instant.now().isAfter(renewAt)) {
            renew();
        }
        return subject;
    }

    /** After a server has refused the tickets, the next use logs in again. */
    public void distrust() {
        renewAt = Instant.MIN;
    }

    private synchronized void renew() {
        Instant now = Instant.now();
        if (!now.isAfter(renewAt)) {
            return;
        }
        try {
            adopt(logIn(), now);
        } catch (IcebergReadException failure) {
            if (now.isAfter(expiry)) {
                throw failure;
            }
            // The old ticket may outlast the trouble of the KDC.
            renewAt = Collections.min(List.of(now.plus(BETWEEN_FAILED_RENEWALS), expiry));
        }
    }

    private KerberosTicket logIn() {
        KerberosUser user = service.createKerberosUser();
        try {
            user.login();
            try {
                Subject loggedIn = user.doAs((PrivilegedAction<Subject>) Subject::current);
                // A copy, since logging out destroys the ticket.
                return loggedIn.getPrivateCredentials(KerberosTicket.class).stream()
                        .filter(ticket -> ticket.getServer().getName().startsWith("krbtgt/"))
                        .map(SerializationUtils::clone)
                        .findFirst()
                        .orElseThrow(() -> new IllegalStateException("The login gave no ticket"));
            } finally {
                user.logout();
            }
        } catch (RuntimeException failure) {
            boolean unreachable = ExceptionUtils.indexOfType(failure, SocketException.class) >= 0
                    || ExceptionUtils.indexOfType(failure, SocketTimeoutException.class) >= 0;
            throw new IcebergReadException(
                    unreachable ? ErrorKind.TRANSIENT : ErrorKind.CONFIGURATION,
                    "Cannot log in to Kerberos as %s: %s%s"
                            .formatted(
                                    user.getPrincipal(),
                                    unreachable ? "the KDC does not answer: " : "",
                                    ExceptionUtils.getRootCauseMessage(failure)),
                    null);
        }
    }

    private void adopt(KerberosTicket ticket, Instant now) {
        subject.getPrincipals().add(ticket.getClient());
        // The service tickets go too, as they end with the ticket that they were granted on.
        Set<Object> credentials = subject.getPrivateCredentials();
        synchronized (credentials) {
            credentials.clear();
            credentials.add(ticket);
        }
        expiry = ticket.getEndTime().toInstant();
        renewAt = now.plus(
                Duration.between(now, expiry).multipliedBy(RENEWED_AT_PERCENT).dividedBy(100));
    }
}
