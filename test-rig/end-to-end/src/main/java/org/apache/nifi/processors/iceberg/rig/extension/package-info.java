/** Processors that begin and end test flows, since NiFi's standard ones are not published to Maven Central. */
@NullMarked
package org.apache.nifi.processors.iceberg.rig.extension;

import org.jspecify.annotations.NullMarked;
