/** Names and times as users type them. */
@NullMarked
package org.apache.nifi.processors.iceberg.name;

import org.jspecify.annotations.NullMarked;
