/** The catalog of Apache NiFi's own Iceberg service, which lives in another NAR. */
@NullMarked
package org.apache.nifi.processors.iceberg.catalog.bridge;

import org.jspecify.annotations.NullMarked;
