/** A reader's cursor as NiFi's state holds it. */
@NullMarked
package org.apache.nifi.processors.iceberg.flow.state;

import org.jspecify.annotations.NullMarked;
