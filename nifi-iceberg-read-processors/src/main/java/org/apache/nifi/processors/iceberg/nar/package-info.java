/** Crosses the borders between the class loaders of NiFi's NARs. */
@NullMarked
package org.apache.nifi.processors.iceberg.nar;

import org.jspecify.annotations.NullMarked;
