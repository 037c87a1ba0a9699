/** Assembles a real NiFi from Maven artifacts and runs it on loopback, alone or as a cluster. */
@NullMarked
package org.apache.nifi.processors.iceberg.rig.server;

import org.jspecify.annotations.NullMarked;
