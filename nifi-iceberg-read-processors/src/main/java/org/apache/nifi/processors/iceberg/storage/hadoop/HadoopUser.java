package org.apache.nifi.processors.iceberg.storage.hadoop;

import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.util.Objects;
import javax.security.auth.Subject;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.nifi.processors.iceberg.remote.identity.KerberosLogin;
import org.apache.nifi.processors.iceberg.work.Workers;
import org.jspecify.annotations.Nullable;

/**
 * Whom one catalog's calls to Hadoop are made as. Each call names its user, so Hadoop's static login is never used and a
 * shared thread carries nobody's identity from one task to the next.
 */
public final class HadoopUser {
    private static boolean kerberosEnabled;

    private final @Nullable KerberosLogin login;
    private final UserGroupInformation user;

    HadoopUser(@Nullable KerberosLogin login) throws IOException {
        this.login = login;
        if (login == null) {
            user = UserGroupInformation.createRemoteUser(simpleName());
        } else {
            Subject subject = login.subject();
            enableKerberos();
            user = UserGroupInformation.getUGIFromSubject(subject);
        }
    }

    /** The name that is given to a server without Kerberos, as Hadoop's own clients choose it. */
    public static String simpleName() {
        return Objects.requireNonNullElse(
                System.getenv("HADOOP_USER_NAME"),
                System.getProperty("HADOOP_USER_NAME", System.getProperty("user.name")));
    }

    /** Hadoop tries Kerberos only if a static setting says so. Users without a ticket then fall back to their name. */
    private static synchronized void enableKerberos() {
        if (!kerberosEnabled) {
            Configuration security = new Configuration();
            security.set("hadoop.security.authentication", "kerberos");
            // Servers map principals to users. A client only needs some short name for each.
            security.set("hadoop.security.auth_to_local", "RULE:[1:$1] RULE:[2:$1] DEFAULT");
            // Or Hadoop would log in from the host's ticket cache.
            UserGroupInformation.setLoginUser(UserGroupInformation.createRemoteUser(simpleName()));
            UserGroupInformation.setConfiguration(security);
            kerberosEnabled = true;
        }
    }

    <T> T run(PrivilegedExceptionAction<T> call) throws IOException {
        if (login != null) {
            login.subject();
        }
        try {
            return user.doAs(call);
        } catch (InterruptedException interruption) {
            throw Workers.interrupted();
        }
    }
}
