package org.apache.nifi.processors.iceberg.service;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.Restricted;
import org.apache.nifi.annotation.behavior.Restriction;
import org.apache.nifi.annotation.behavior.SupportsSensitiveDynamicProperties;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.AllowableValue;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.RequiredPermission;
import org.apache.nifi.components.resource.ResourceCardinality;
import org.apache.nifi.components.resource.ResourceType;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.dbcp.DBCPService;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.processors.iceberg.catalog.jdbc.JdbcSource;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSource;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

@Tags({"iceberg", "catalog", "jdbc", "sql", "database", "postgresql"})
@CapabilityDescription(
        "Finds Iceberg tables in a database that Iceberg's JDBC catalog or PyIceberg's SQL catalog keeps. "
                + "It only selects from the table iceberg_tables, and never creates or alters anything.")
@Restricted(
        restrictions = {
            @Restriction(
                    requiredPermission = RequiredPermission.READ_FILESYSTEM,
                    explanation = AbstractCatalogService.READS_FILES),
            @Restriction(
                    requiredPermission = RequiredPermission.EXECUTE_CODE,
                    explanation = "Runs the JDBC driver that it is pointed at.")
        })
@SupportsSensitiveDynamicProperties
@DynamicProperty(
        name = AbstractCatalogService.DYNAMIC_NAME,
        value = AbstractCatalogService.DYNAMIC_VALUE,
        description = AbstractCatalogService.DYNAMIC_DESCRIPTION,
        expressionLanguageScope = ExpressionLanguageScope.ENVIRONMENT)
public class IcebergJdbcCatalogService extends StorageCatalogService {
    private static final String POOL = "pool";
    private static final String BY_URL = "url";
    private static final Pattern PASSWORD_IN_URL = Pattern.compile("(?i)(?:password|pwd)=([^&;]+)");

    static final PropertyDescriptor CATALOG_NAME = Descriptors.text("catalog-name", "Catalog Name")
            .description("The name that the writers gave the catalog. It is in the column catalog_name.")
            .required(true)
            .build();
    static final PropertyDescriptor CONNECTION = Descriptors.named("connection-source", "Connection Source")
            .description("Where connections to the database come from.")
            .allowableValues(
                    new AllowableValue(POOL, "Connection Pool", "A NiFi connection pool lends them."),
                    new AllowableValue(BY_URL, "URL", "One is opened for each look-up, and closed after it."))
            .defaultValue(POOL)
            .required(true)
            .build();
    static final PropertyDescriptor CONNECTION_POOL = Descriptors.named("connection-pool", "Connection Pool")
            .description("The pool of connections to the catalog's database.")
            .identifiesControllerService(DBCPService.class)
            .dependsOn(CONNECTION, POOL)
            .required(true)
            .build();
    static final PropertyDescriptor DATABASE_URL = Descriptors.text("database-url", "Database URL")
            .description("Such as jdbc:postgresql://host/catalog. Keep the password out of it.")
            .dependsOn(CONNECTION, BY_URL)
            .required(true)
            .build();
    static final PropertyDescriptor DRIVER_LOCATIONS = Descriptors.named("driver-locations", "Driver Locations")
            .description("The JDBC driver's jars or their folders, separated by commas. This bundle holds no driver.")
            .identifiesExternalResource(ResourceCardinality.MULTIPLE, ResourceType.FILE, ResourceType.DIRECTORY)
            .expressionLanguageSupported(ExpressionLanguageScope.ENVIRONMENT)
            .dynamicallyModifiesClasspath(true)
            .dependsOn(CONNECTION, BY_URL)
            .build();
    static final PropertyDescriptor USER = Descriptors.text("database-user", "Database User")
            .description("A user who may select from iceberg_tables.")
            .dependsOn(CONNECTION, BY_URL)
            .build();
    static final PropertyDescriptor PASSWORD = Descriptors.secret("database-password", "Database Password")
            .description("That user's password.")
            .dependsOn(CONNECTION, BY_URL)
            .build();

    private static final List<PropertyDescriptor> PROPERTIES = withStorage(
            CATALOG_NAME,
            CONNECTION,
            CONNECTION_POOL,
            DATABASE_URL,
            DRIVER_LOCATIONS,
            USER,
            PASSWORD,
            VERIFICATION_TABLE);

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    String typeName() {
        return "JDBC";
    }

    @Override
    CatalogSource source(PropertyContext context) {
        String name = Descriptors.required(context, CATALOG_NAME);
        if (POOL.equals(Descriptors.required(context, CONNECTION))) {
            DBCPService pool = context.getProperty(CONNECTION_POOL).asControllerService(DBCPService.class);
            return new JdbcSource(name, pool::getConnection, List.of());
        }
        String url = Descriptors.required(context, DATABASE_URL);
        Properties login = new Properties();
        Descriptors.optional(context, USER).ifPresent(user -> login.setProperty("user", user));
        Optional<String> password = Descriptors.optional(context, PASSWORD);
        password.ifPresent(secret -> login.setProperty("password", secret));
        List<String> secrets = Stream.concat(
                        password.stream(),
                        PASSWORD_IN_URL.matcher(url).results().map(match -> match.group(1)))
                .toList();
        Driver driver = driver(url);
        return new JdbcSource(name, () -> connect(driver, url, login), secrets);
    }

    private static Connection connect(Driver driver, String url, Properties login) throws SQLException {
        // Drivers change what they are given.
        return driver.connect(url, (Properties) login.clone());
    }

    /** NiFi has put Driver Locations on the context loader, where DriverManager would not look. */
    private static Driver driver(String url) {
        try {
            for (Driver driver : ServiceLoader.load(Driver.class)) {
                if (driver.acceptsURL(url)) {
                    return driver;
                }
            }
        } catch (SQLException | ServiceConfigurationError failure) {
            throw IcebergReadException.configuration(
                    "Cannot load the JDBC driver: " + failure.getClass().getName());
        }
        throw IcebergReadException.configuration(
                "No JDBC driver accepts the Database URL. Check it and Driver Locations");
    }
}
