/** Declares, checks and reads what users type into properties. */
@NullMarked
package org.apache.nifi.processors.iceberg.property;

import org.jspecify.annotations.NullMarked;
