package org.apache.nifi.processors.iceberg.rig.extension;

import java.io.File;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509TrustManager;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.Validator;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.processors.iceberg.fixtures.storage.LoopbackCertificate;
import org.apache.nifi.ssl.SSLContextProvider;

/** Trusts the certificates of one key store, as NiFi's own SSL context service would. */
public final class TrustingService extends AbstractControllerService implements SSLContextProvider {
    private static final PropertyDescriptor TRUST_STORE = new PropertyDescriptor.Builder()
            .name("trust-store")
            .required(true)
            .addValidator(Validator.VALID)
            .build();

    private volatile String trustStore = "";

    @OnEnabled
    public void enable(ConfigurationContext context) {
        trustStore = context.getProperty(TRUST_STORE).getValue();
    }

    @Override
    public SSLContext createContext() {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, new TrustManager[] {createTrustManager()}, null);
            return context;
        } catch (GeneralSecurityException failure) {
            throw new IllegalStateException(failure);
        }
    }

    @Override
    public Optional<X509ExtendedKeyManager> createKeyManager() {
        return Optional.empty();
    }

    @Override
    public X509TrustManager createTrustManager() {
        try {
            TrustManagerFactory managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            managers.init(KeyStore.getInstance(new File(trustStore), LoopbackCertificate.PASSWORD.toCharArray()));
            return (X509TrustManager) managers.getTrustManagers()[0];
        } catch (IOException | GeneralSecurityException failure) {
            throw new IllegalStateException(failure);
        }
    }

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(TRUST_STORE);
    }
}
