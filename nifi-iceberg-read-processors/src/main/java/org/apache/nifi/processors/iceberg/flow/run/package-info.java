/** The work that one trigger begins: its thread, its sessions, its input and its failures. */
@NullMarked
package org.apache.nifi.processors.iceberg.flow.run;

import org.jspecify.annotations.NullMarked;
